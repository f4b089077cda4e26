#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace ecsd {

/// Names one `T` in a `HandlePool`, and never another.
///
/// A slot's generation is odd while it is live and even while it is free, so a handle with an
/// even generation was never issued. All zeros is null.
template <class T>
struct Handle {
    std::uint32_t slot = 0;
    std::uint32_t generation = 0;

    /// False for null. Only the pool knows whether any other handle is still live.
    constexpr explicit operator bool() const noexcept { return slot != 0 || generation != 0; }

    friend constexpr auto operator<=>(const Handle&, const Handle&) = default;
};

}  // namespace ecsd

template <class T>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): specialising for our own type is allowed.
struct std::hash<ecsd::Handle<T>> {
    std::size_t operator()(ecsd::Handle<T> handle) const noexcept {
        return std::hash<std::uint64_t>{}(std::uint64_t{handle.generation} << 32U | handle.slot);
    }
};
