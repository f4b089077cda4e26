#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/invariant.hpp>

namespace ecsd {

/// A queue of ids, least priority first, in which any entry can be changed or removed in place.
///
/// Equal priorities leave in order of id, so the order never depends on history. Ids should be
/// dense: each one up to the largest costs four bytes. Any change invalidates references.
template <class P, class Less = std::less<>>
class IndexedPriorityQueue {
public:
    struct Entry {
        std::uint32_t id;
        P priority;
    };

    IndexedPriorityQueue() = default;
    IndexedPriorityQueue(const IndexedPriorityQueue&)
        requires std::is_copy_constructible_v<P>
    = default;
    IndexedPriorityQueue(IndexedPriorityQueue&&) noexcept = default;

    IndexedPriorityQueue& operator=(const IndexedPriorityQueue& other)
        requires std::is_copy_constructible_v<P>
    {
        *this = IndexedPriorityQueue(other);
        return *this;
    }

    IndexedPriorityQueue& operator=(IndexedPriorityQueue&& source) noexcept {
        IndexedPriorityQueue other(std::move(source));
        std::swap(heap_, other.heap_);
        std::swap(positions_, other.positions_);
        std::swap(less_, other.less_);
        return *this;
    }

    std::size_t size() const noexcept { return heap_.size(); }
    bool empty() const noexcept { return heap_.empty(); }
    std::size_t memory_bytes() const noexcept {
        return heap_.capacity() * sizeof(Entry) + positions_.capacity() * sizeof(std::uint32_t);
    }

    /// The entries, in no promised order.
    const Entry* begin() const noexcept { return heap_.data(); }
    const Entry* end() const noexcept { return heap_.data() + heap_.size(); }

    bool contains(std::uint32_t id) const noexcept {
        return id < positions_.size() && positions_[id] != absent;
    }

    const P* find(std::uint32_t id) const noexcept {
        return contains(id) ? &heap_[positions_[id]].priority : nullptr;
    }

    const Entry& top() const noexcept {
        invariant(!empty(), "top needs an entry");
        return heap_.front();
    }

    /// Gives `visit` the entries in the order in which `pop` would, until it returns false. The
    /// cost depends only on how many it takes.
    template <class Visit>
    void for_each_in_order(Visit visit) const {
        const auto later = [&](std::size_t a, std::size_t b) {
            return precedes(heap_[b], heap_[a]);
        };
        std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(later)> frontier(later);
        if (!empty()) {
            frontier.push(0);
        }
        while (!frontier.empty() && visit(heap_[frontier.top()])) {
            const auto first_child = 2 * frontier.top() + 1;
            frontier.pop();
            for (auto child = first_child; child < std::min<std::size_t>(first_child + 2, size());
                 ++child) {
                frontier.push(child);
            }
        }
    }

    /// Queues the id, or changes its priority in either direction.
    void set(std::uint32_t id, P priority) {
        if (contains(id)) {
            settle(positions_[id], {id, std::move(priority)});
            return;
        }
        if (id >= positions_.size()) {
            positions_.resize(std::size_t{id} + 1, absent);
        }
        heap_.push_back({id, std::move(priority)});
        settle(heap_.size() - 1, std::move(heap_.back()));
    }

    /// False, with no change, unless the id is queued with a greater priority.
    bool decrease(std::uint32_t id, P priority) noexcept {
        const P* current = find(id);
        if (current == nullptr || !less_(priority, *current)) {
            return false;
        }
        settle(positions_[id], {id, std::move(priority)});
        return true;
    }

    bool erase(std::uint32_t id) noexcept {
        if (!contains(id)) {
            return false;
        }
        take(positions_[id]);
        return true;
    }

    Entry pop() noexcept {
        invariant(!empty(), "pop needs an entry");
        return take(0);
    }

    void clear() noexcept {
        heap_.clear();
        positions_.clear();
    }

    /// Afterwards, queueing ids below `ids` does not allocate.
    void reserve(std::size_t ids) {
        heap_.reserve(ids);
        positions_.reserve(ids);
    }

    void shrink_to_fit() {
        while (!positions_.empty() && positions_.back() == absent) {
            positions_.pop_back();
        }
        positions_.shrink_to_fit();
        heap_.shrink_to_fit();
    }

private:
    static constexpr std::uint32_t absent = UINT32_MAX;

    bool precedes(const Entry& left, const Entry& right) const noexcept {
        return less_(left.priority, right.priority) ||
               (!less_(right.priority, left.priority) && left.id < right.id);
    }

    void place(std::size_t position, Entry&& entry) noexcept {
        positions_[entry.id] = static_cast<std::uint32_t>(position);
        heap_[position] = std::move(entry);
    }

    /// Moves the hole up or down until `entry` fits in it.
    void settle(std::size_t hole, Entry entry) noexcept {
        while (hole > 0 && precedes(entry, heap_[(hole - 1) / 2])) {
            const std::size_t parent = (hole - 1) / 2;
            place(std::exchange(hole, parent), std::move(heap_[parent]));
        }
        for (std::size_t child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
            if (child + 1 < heap_.size() && precedes(heap_[child + 1], heap_[child])) {
                ++child;
            }
            if (!precedes(heap_[child], entry)) {
                break;
            }
            place(std::exchange(hole, child), std::move(heap_[child]));
        }
        place(hole, std::move(entry));
    }

    Entry take(std::size_t position) noexcept {
        Entry taken = std::move(heap_[position]);
        positions_[taken.id] = absent;
        Entry last = std::move(heap_.back());
        heap_.pop_back();
        if (position < heap_.size()) {
            settle(position, std::move(last));
        }
        return taken;
    }

    std::vector<Entry> heap_;
    std::vector<std::uint32_t> positions_;  // By id.
    [[no_unique_address]] Less less_;
};

}  // namespace ecsd
