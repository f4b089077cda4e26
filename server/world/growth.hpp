#pragma once

#include <algorithm>
#include <cstdint>

#include "memory/memory_limit.hpp"

namespace ecsd::world {

/// Holds what one transaction adds to the world to the room that the memory limit leaves.
///
/// It keeps two sums. One is of the sizes of rows, names and values, less those taken away: while
/// that is not positive nothing is refused, so a full world can still be rearranged. The other is
/// of what the containers really allocate, which is more when one of them doubles.
class Growth {
public:
    /// No limit.
    Growth() = default;
    /// `used_bytes` is what the server holds apart from this transaction's request.
    Growth(const memory::MemoryLimit& limit, std::uint64_t used_bytes) noexcept
        : limit_(&limit), spare_(static_cast<std::int64_t>(limit.bytes() - used_bytes)) {
        // The first sum gets a sixteenth more, since what is added may fit in gaps that despawns
        // have left.
        room_ = std::max<std::int64_t>(spare_ + static_cast<std::int64_t>(limit.bytes() / 16), 0);
        spare_ = std::max<std::int64_t>(spare_, 0);
    }

    /// More than this surely does not fit, unless something is taken away first.
    std::uint64_t room() const noexcept { return static_cast<std::uint64_t>(room_); }

    /// Throws `CeilingReached` unless that much could be added.
    void expect(std::uint64_t bytes) const {
        if (added_ + static_cast<std::int64_t>(bytes) > room_) [[unlikely]] {
            throw memory::CeilingReached(memory::Use::growth);
        }
    }

    /// Calls `allocate`, which makes room for `bytes` in the world, unless they do not fit. It may
    /// also throw `CeilingReached` afterwards.
    template <class Allocate>
    void add(std::uint64_t bytes, Allocate allocate) {
        if (limit_ == nullptr) {
            allocate();
            return;
        }
        expect(bytes);
        added_ += static_cast<std::int64_t>(bytes);
        const auto before = limit_->used_bytes();
        const auto ceiling =
            limit_->allow(added_ > 0 ? static_cast<std::uint64_t>(std::max<std::int64_t>(spare_, 0))
                                     : memory::unlimited);
        allocate();
        // A ceiling does not see the blocks that come from a pool.
        const auto taken = static_cast<std::int64_t>(limit_->used_bytes() - before);
        spare_ -= taken;
        if (added_ > 0 && taken > 0 && spare_ < 0) [[unlikely]] {
            throw memory::CeilingReached(memory::Use::growth);
        }
    }

    /// The next `add` answers for these bytes too.
    void defer(std::uint64_t bytes) noexcept {
        added_ += static_cast<std::int64_t>(bytes);
        spare_ -= static_cast<std::int64_t>(bytes);
    }

    /// The commit will free these.
    void remove(std::uint64_t bytes) noexcept {
        added_ -= static_cast<std::int64_t>(bytes);
        spare_ += static_cast<std::int64_t>(bytes);
    }

private:
    const memory::MemoryLimit* limit_ = nullptr;
    std::int64_t room_ = INT64_MAX;
    std::int64_t added_ = 0;
    /// What containers may still allocate.
    std::int64_t spare_ = 0;
};

}  // namespace ecsd::world
