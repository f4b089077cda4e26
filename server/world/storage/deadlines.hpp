#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <vector>

#include <ecsd/indexed_priority_queue.hpp>

namespace ecsd::world {

/// Advances steadily, and only while a writable server runs.
using WorldTime = std::chrono::microseconds;

/// Some 146,000 years, which leaves room to add any time to live.
inline constexpr WorldTime max_world_time{std::int64_t{1} << 62};

constexpr bool is_reachable(WorldTime time) noexcept {
    return time >= WorldTime{} && time <= max_world_time;
}

inline constexpr WorldTime no_deadline{};

/// What is left before a deadline, as it is on the wire: -1 for none.
inline std::int64_t ttl_us(WorldTime deadline, WorldTime now) noexcept {
    return deadline == no_deadline ? -1 : (std::max(deadline, now) - now).count();
}

/// When entities expire, by slot.
///
/// Nothing is freed before `release_spare`, so giving a deadline back never allocates.
class Deadlines {
public:
    std::size_t size() const noexcept { return queue_.size(); }
    bool empty() const noexcept { return queue_.empty(); }
    std::size_t memory_bytes() const noexcept { return queue_.memory_bytes(); }

    WorldTime of(std::uint32_t slot) const noexcept {
        const auto* deadline = queue_.find(slot);
        return deadline != nullptr ? std::chrono::abs(*deadline) : no_deadline;
    }

    /// The slots, by places below `size`, in no promised order.
    std::uint32_t slot_at(std::size_t place) const noexcept { return queue_.begin()[place].id; }

    /// Of those that are not set aside.
    std::optional<WorldTime> earliest() const noexcept {
        return size() > aside_count_ ? std::optional{queue_.top().priority} : std::nullopt;
    }

    /// The slots of the earliest deadlines that have come, up to `most` of them.
    std::vector<std::uint32_t> due(WorldTime now, std::size_t most) const {
        std::vector<std::uint32_t> slots;
        queue_.for_each_in_order([&](const auto& entry) {
            if (Sooner{}(now, entry.priority)) {
                return false;
            }
            slots.push_back(entry.id);
            return slots.size() < most;
        });
        return slots;
    }

    void set(std::uint32_t slot, WorldTime deadline) {
        aside_count_ -= is_aside(slot) ? 1 : 0;
        if (deadline == no_deadline) {
            queue_.erase(slot);
        } else {
            queue_.set(slot, deadline);
            most_ = std::max(most_, size());
        }
    }

    /// A deadline that is set aside stays what it is, but `earliest` and `due` pass over it until
    /// it is taken back, or `set` again.
    void set_aside(std::uint32_t slot, bool aside) noexcept {
        if (queue_.contains(slot) && is_aside(slot) != aside) {
            queue_.set(slot, -*queue_.find(slot));
            aside_count_ += aside ? 1 : -1;
        }
    }
    bool is_aside(std::uint32_t slot) const noexcept {
        return aside_count_ > 0 && queue_.contains(slot) && *queue_.find(slot) < no_deadline;
    }
    std::size_t aside_count() const noexcept { return aside_count_; }

    void release_spare() noexcept {
        // Shrinking costs time for every slot, so a few deadlines that come and go are not worth
        // it.
        constexpr std::size_t least_worth_freeing = 1024;
        if (most_ >= least_worth_freeing && size() <= most_ / 4) {
            try {
                shrink();
            } catch (const std::bad_alloc&) {
                return;  // The larger arrays still serve.
            }
        }
    }

    /// These are for compaction, between transactions.
    std::size_t spare_bytes() const noexcept {
        return 3 * size() < 2 * most_ ? (most_ - size()) * sizeof(*queue_.begin()) : 0;
    }
    void tighten() {
        if (spare_bytes() > 0) {
            shrink();
        }
    }

private:
    /// Those that are set aside are negated, which puts them after all the others.
    struct Sooner {
        bool operator()(WorldTime left, WorldTime right) const noexcept {
            return static_cast<std::uint64_t>(left.count()) <
                   static_cast<std::uint64_t>(right.count());
        }
    };

    void shrink() {
        most_ = size();
        queue_.shrink_to_fit();
    }

    IndexedPriorityQueue<WorldTime, Sooner> queue_;
    std::size_t aside_count_ = 0;
    std::size_t most_ = 0;
};

}  // namespace ecsd::world
