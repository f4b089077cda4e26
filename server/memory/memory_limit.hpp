#pragma once

#include <algorithm>
#include <cstdint>
#include <new>

#include <ecsd/error.hpp>
#include <ecsd/small_list.hpp>

#include "memory/heap.hpp"

namespace ecsd::memory {

inline constexpr std::uint64_t unlimited = std::uint64_t{1} << 60U;

/// `--max-memory`: how much the server may hold for each use.
///
/// The world grows only while all that the server holds is under the limit. Above that lies a
/// reserve, since reading or emptying a world takes about as much again as the world does.
class MemoryLimit {
public:
    /// With its reserve, the server holds at most this many times its limit.
    static constexpr std::uint64_t peak_factor = 3;

    explicit MemoryLimit(std::uint64_t bytes) noexcept : bytes_(bytes), base_(bytes) {}

    /// Its idle blocks do not count, and are freed before anything is refused. It must outlive
    /// this, and be added while no ceiling stands.
    void add_pool(BlockPool& pool) { pools_.push_back(&pool); }

    std::uint64_t bytes() const noexcept { return bytes_; }
    std::uint64_t used_bytes() const noexcept;

    /// How much more may be taken now.
    std::uint64_t room(Use use) const noexcept;
    [[nodiscard]] Ceiling enforce(Use use) const noexcept;
    /// A ceiling that leaves `room` for growth.
    [[nodiscard]] Ceiling allow(std::uint64_t room) const noexcept {
        return {used_bytes() + room, Use::growth, pools_};
    }

    /// Half of the reserve has gone, so clients get no more to hold.
    bool is_strained() const noexcept {
        return held_bytes() > 2 * base_ && used_bytes() > 2 * base_;
    }

    /// For what is kept beside the world, and must not crowd it out: `most`, or an eighth of the
    /// limit if that is less.
    std::uint64_t share(std::uint64_t most) const noexcept { return std::min(most, bytes_ / 8); }

    /// The world has been loaded or replayed, which no limit stops. If it is over the limit, the
    /// reserve is sized for the world until `settle` finds that it fits.
    void accept_world() noexcept { base_ = std::max(bytes_, used_bytes()); }
    void settle() noexcept {
        if (base_ > bytes_ && used_bytes() <= bytes_) {
            base_ = bytes_;
        }
    }

    Error refusal(Use use) const;
    /// For a failure under a ceiling, or one of the system's own.
    Error refusal(const std::bad_alloc& failed) const;

private:
    std::uint64_t room(Use use, std::uint64_t used) const noexcept;

    std::uint64_t bytes_;
    /// What the reserve is a multiple of.
    std::uint64_t base_;
    SmallList<BlockPool*, 2> pools_;
};

}  // namespace ecsd::memory
