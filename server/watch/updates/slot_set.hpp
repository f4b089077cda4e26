#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/bit_set.hpp>
#include <ecsd/entity.hpp>

namespace ecsd::watch {

/// Slots, as a sorted list while they are few, and then as a bit for every slot. So ten thousand
/// small sets in a large world take little memory, and so does one large set.
class SlotSet {
public:
    static constexpr std::size_t most_listed = 4096;

    std::size_t size() const noexcept { return bit_count_ + list_.size(); }
    std::size_t memory_bytes() const noexcept {
        return bits_.memory_bytes() + list_.capacity() * sizeof(std::uint32_t);
    }

    bool contains(std::uint32_t slot) const noexcept {
        return bit_count_ > 0 ? bits_.test(slot) : std::ranges::binary_search(list_, slot);
    }

    /// Calls `visit(slot)` in ascending order.
    template <class Visit>
    void for_each(Visit visit) const {
        std::ranges::for_each(list_, visit);
        bits_.for_each([&](std::size_t slot) { visit(static_cast<std::uint32_t>(slot)); });
    }

    /// Sets the bit of each.
    void mark_in(BitSet& marks) const;

    /// Their slots must be new, and all different.
    void insert(std::span<const Entity> entities);
    void erase(std::uint32_t slot) noexcept;

    /// Goes back to a list, if few enough are left.
    void tighten();

private:
    /// One of the two is empty.
    std::vector<std::uint32_t> list_;
    BitSet bits_;
    std::size_t bit_count_ = 0;
};

}  // namespace ecsd::watch
