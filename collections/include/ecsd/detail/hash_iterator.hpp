#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include <ecsd/detail/hash_slots.hpp>

namespace ecsd::detail {

/// Walks the entries of a hash table. `V` is const for a const table.
///
/// Slots are sorted by hash, so in slot order the first entries would all crowd into one corner
/// of a smaller table, and filling one from another would be quadratic. Blocks of slots are
/// therefore visited in bit-reversed order, which spreads any stretch over the whole hash range.
template <class K, class V>
class HashIterator {
    using Slots = HashSlots<K, std::remove_const_t<V>>;
    static constexpr bool keys_only = std::is_same_v<const V, const NoValue>;

public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::conditional_t<keys_only, K, std::pair<const K&, V&>>;
    using reference = std::conditional_t<keys_only, const K&, value_type>;
    using difference_type = std::ptrdiff_t;
    using pointer = void;

    HashIterator() = default;

    /// The first entry at or after `step` of the `slots.capacity()` steps in the walk.
    HashIterator(const Slots& slots, std::size_t step) noexcept : slots_(&slots), step_(step) {
        skip_empty();
    }

    reference operator*() const noexcept {
        if constexpr (keys_only) {
            return *slots_->key(slot_);
        } else {
            return {*slots_->key(slot_), *slots_->value(slot_)};
        }
    }

    HashIterator& operator++() noexcept {
        ++step_;
        skip_empty();
        return *this;
    }
    HashIterator operator++(int) noexcept {
        const HashIterator before = *this;
        ++*this;
        return before;
    }

    bool operator==(const HashIterator& other) const noexcept { return step_ == other.step_; }

private:
    static constexpr std::size_t block_slots = 8;

    static constexpr std::uint32_t reverse_bits(std::uint32_t bits) noexcept {
        bits = (bits & 0x5555'5555U) << 1U | (bits >> 1U & 0x5555'5555U);
        bits = (bits & 0x3333'3333U) << 2U | (bits >> 2U & 0x3333'3333U);
        bits = (bits & 0x0F0F'0F0FU) << 4U | (bits >> 4U & 0x0F0F'0F0FU);
        return std::rotl(bits & 0x00FF'00FFU, 24) | std::rotl(bits & 0xFF00'FF00U, 8);
    }

    void skip_empty() noexcept {
        for (; step_ < slots_->capacity(); ++step_) {
            const auto block = static_cast<std::uint32_t>(step_ / block_slots);
            slot_ = slots_->home(reverse_bits(block)) + step_ % block_slots;
            if (slots_->hash(slot_) != 0) {
                return;
            }
        }
    }

    const Slots* slots_ = nullptr;
    std::size_t step_ = 0;
    std::size_t slot_ = 0;
};

template <class Iterator>
struct IteratorRange {
    Iterator begin() const noexcept { return first; }
    Iterator end() const noexcept { return last; }

    Iterator first;
    Iterator last;
};

}  // namespace ecsd::detail
