#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/sparse_set.hpp>

namespace ecsd::world {

/// Entities' names, both ways, by slot.
///
/// `take` frees nothing before `release_spare`, so giving a name back never allocates.
class Names {
public:
    /// On the heap, so that the map's keys stay valid as it changes hands.
    using Name = std::unique_ptr<const std::string>;

    /// About what a name takes beside its text.
    static constexpr std::size_t overhead_bytes = 96;

    explicit Names(std::pmr::memory_resource* memory) : by_slot_(memory) {}

    std::size_t size() const noexcept { return by_slot_.size(); }
    bool empty() const noexcept { return by_slot_.empty(); }
    std::span<const std::uint32_t> slots() const noexcept { return by_slot_.keys(); }

    /// Empty if it has none.
    std::string_view of(std::uint32_t slot) const noexcept {
        const auto* name = by_slot_.find(slot);
        return name != nullptr ? std::string_view{**name} : std::string_view{};
    }

    std::optional<std::uint32_t> find(std::string_view name) const noexcept {
        const auto* slot = by_name_.find(name);
        return slot != nullptr ? std::optional{*slot} : std::nullopt;
    }

    /// The slot must have no name, and the name no slot.
    void give(std::uint32_t slot, Name name);
    Name take(std::uint32_t slot) noexcept;

    /// The place of a named slot in `slots()`.
    std::uint32_t row_of(std::uint32_t slot) const noexcept { return *by_slot_.index_of(slot); }

    /// The exact inverse of `take`.
    void restore(std::uint32_t slot, std::uint32_t row, Name name) noexcept;

    void release_spare() noexcept;
    std::size_t memory_bytes() const noexcept;

private:
    SparseSet<Name> by_slot_;
    FlatHashMap<std::string_view, std::uint32_t> by_name_;
    std::size_t text_bytes_ = 0;
};

}  // namespace ecsd::world
