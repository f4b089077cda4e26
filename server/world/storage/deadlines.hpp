#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <new>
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
        return deadline != nullptr ? *deadline : no_deadline;
    }

    /// The slots and their deadlines, in no promised order.
    auto begin() const noexcept { return queue_.begin(); }
    auto end() const noexcept { return queue_.end(); }

    /// There must be one.
    WorldTime earliest() const noexcept { return queue_.top().priority; }

    /// The slots of the earliest deadlines that have come, up to `most` of them.
    std::vector<std::uint32_t> due(WorldTime now, std::size_t most) const {
        std::vector<std::uint32_t> slots;
        queue_.for_each_in_order([&](const auto& entry) {
            if (entry.priority > now) {
                return false;
            }
            slots.push_back(entry.id);
            return slots.size() < most;
        });
        return slots;
    }

    void set(std::uint32_t slot, WorldTime deadline) {
        if (deadline == no_deadline) {
            queue_.erase(slot);
        } else {
            queue_.set(slot, deadline);
            most_ = std::max(most_, size());
        }
    }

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
        return 3 * size() < 2 * most_ ? (most_ - size()) * sizeof(*begin()) : 0;
    }
    void tighten() {
        if (spare_bytes() > 0) {
            shrink();
        }
    }

private:
    void shrink() {
        most_ = size();
        queue_.shrink_to_fit();
    }

    IndexedPriorityQueue<WorldTime> queue_;
    std::size_t most_ = 0;
};

}  // namespace ecsd::world
