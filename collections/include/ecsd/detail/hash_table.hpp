#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <ecsd/detail/hash_iterator.hpp>
#include <ecsd/detail/hash_slots.hpp>
#include <ecsd/invariant.hpp>

namespace ecsd::detail {

template <class K>
using DefaultHash =
    std::hash<std::conditional_t<std::is_same_v<K, std::string>, std::string_view, K>>;

/// What `FlatHashMap` and `FlatHashSet` share: linear probing with backward-shift deletion.
template <class K, class V, class Hash, class Equal>
class HashTable {
    static constexpr bool takes_views = [] {
        if constexpr (std::is_same_v<K, std::string>) {
            return std::is_invocable_v<const Hash&, std::string_view> &&
                   std::is_invocable_v<const Equal&, const K&, std::string_view>;
        } else {
            return false;
        }
    }();

public:
    /// How a key is passed to be looked up.
    using Lookup = std::conditional_t<takes_views, std::string_view, const K&>;
    using iterator = HashIterator<K, V>;
    using const_iterator = HashIterator<K, const V>;

    HashTable() = default;

    HashTable(const HashTable& other)
        requires std::is_copy_constructible_v<K> && std::is_copy_constructible_v<V>
        : size_(other.size_), hash_(other.hash_), equal_(other.equal_) {
        if (size_ != 0) {
            copy_slots(other.slots_);
        }
    }

    HashTable(HashTable&& other) noexcept
        : slots_(std::move(other.slots_)),
          size_(std::exchange(other.size_, 0)),
          hash_(std::move(other.hash_)),
          equal_(std::move(other.equal_)) {}

    HashTable& operator=(const HashTable& other)
        requires std::is_copy_constructible_v<K> && std::is_copy_constructible_v<V>
    {
        *this = HashTable(other);
        return *this;
    }

    HashTable& operator=(HashTable&& source) noexcept {
        HashTable other(std::move(source));
        std::swap(slots_, other.slots_);
        std::swap(size_, other.size_);
        std::swap(hash_, other.hash_);
        std::swap(equal_, other.equal_);
        return *this;
    }

    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    std::size_t memory_bytes() const noexcept { return slots_.memory_bytes(); }

    /// The number of slots. Three quarters of them can fill before the table doubles.
    std::size_t capacity() const noexcept { return slots_.capacity(); }

    iterator begin() noexcept { return {slots_, 0}; }
    iterator end() noexcept { return {slots_, capacity()}; }
    const_iterator begin() const noexcept { return {slots_, 0}; }
    const_iterator end() const noexcept { return {slots_, capacity()}; }

    /// Part `i` of `n` disjoint ranges of similar size that together hold every entry.
    IteratorRange<iterator> partition(std::size_t i, std::size_t n) noexcept {
        return part<iterator>(i, n);
    }
    IteratorRange<const_iterator> partition(std::size_t i, std::size_t n) const noexcept {
        return part<const_iterator>(i, n);
    }

    bool contains(Lookup key) const { return locate(key) != nowhere; }

    bool erase(Lookup key) {
        std::size_t gap = locate(key);
        if (gap == nowhere) {
            return false;
        }
        slots_.destroy(gap);
        --size_;
        for (std::size_t i = slots_.wrap(gap + 1); slots_.hash(i) != 0; i = slots_.wrap(i + 1)) {
            // An entry may fill the gap unless that would put it before its home.
            if (slots_.wrap(i - slots_.home(slots_.hash(i))) >= slots_.wrap(i - gap)) {
                slots_.move(i, slots_, gap);
                gap = i;
            }
        }
        return true;
    }

    void clear() noexcept {
        if (std::exchange(size_, 0) != 0) {
            slots_.clear();
        }
    }

    /// Makes room for `count` entries.
    void reserve(std::size_t count) {
        if (count > most_entries(capacity())) {
            move_into(Slots(capacity_for(count)));
        }
    }

    void shrink_to_fit() {
        if (size_ == 0) {
            slots_ = Slots();
        } else if (capacity_for(size_) < capacity()) {
            move_into(Slots(capacity_for(size_)));
        }
    }

protected:
    static constexpr std::size_t nowhere = SIZE_MAX;

    V* value_in(std::size_t slot) const noexcept { return slots_.value(slot); }

    /// The key's slot, or `nowhere`.
    std::size_t locate(Lookup key) const {
        if (size_ == 0) {
            return nowhere;
        }
        const auto [slot, found] = probe(key, hash_of(key));
        return found ? slot : nowhere;
    }

    /// The key's slot, and whether it is new.
    template <class Key, class... Args>
    std::pair<std::size_t, bool> locate_or_add(Key&& key, Args&&... args) {
        const Lookup& lookup = key;
        const std::uint32_t hash = hash_of(lookup);
        if (capacity() != 0) [[likely]] {
            const auto [slot, found] = probe(lookup, hash);
            if (found) {
                return {slot, false};
            }
            if (size_ < most_entries(capacity())) [[likely]] {
                slots_.construct(slot, hash, std::forward<Key>(key), std::forward<Args>(args)...);
                ++size_;
                return {slot, true};
            }
        }
        // Constructed before the others move, since the arguments may refer to one of them.
        Slots larger(capacity_for(size_ + 1));
        const std::size_t slot = larger.home(hash);
        larger.construct(slot, hash, std::forward<Key>(key), std::forward<Args>(args)...);
        move_into(std::move(larger));
        ++size_;
        return {slot, true};
    }

private:
    using Slots = HashSlots<K, V>;

    static constexpr std::size_t least_capacity = Slots::group_slots;
    static constexpr std::size_t most_capacity = std::size_t{1} << 31U;

    static constexpr std::size_t most_entries(std::size_t slots) noexcept { return slots / 4 * 3; }

    static std::size_t capacity_for(std::size_t count) {
        if (count > most_entries(most_capacity)) {
            throw std::length_error("a flat hash table has at most 2^31 slots");
        }
        return std::max<std::size_t>(least_capacity, std::bit_ceil((count + 2) / 3 * 4));
    }

    /// Never zero. `std::hash` of an integer is the integer, so every bit is mixed into the top.
    std::uint32_t hash_of(Lookup key) const {
        constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
        std::uint64_t bits = hash_(key);
        bits = (bits ^ bits >> 32U) * golden_ratio;
        bits = (bits ^ bits >> 29U) * golden_ratio;
        return static_cast<std::uint32_t>(bits >> 32U) | 1U;
    }

    /// The slot that holds the key, or else the empty one where it belongs.
    std::pair<std::size_t, bool> probe(Lookup key, std::uint32_t hash) const {
        for (std::size_t i = slots_.home(hash);; i = slots_.wrap(i + 1)) {
            if (slots_.hash(i) == hash && equal_(std::as_const(*slots_.key(i)), key)) {
                return {i, true};
            }
            if (slots_.hash(i) == 0) {
                return {i, false};
            }
        }
    }

    void move_into(Slots target) noexcept {
        for (std::size_t first = 0; first < capacity(); first += Slots::group_slots) {
            for (auto full = slots_.full_in_group(first); full != 0; full &= full - 1) {
                const std::size_t i = first + std::countr_zero(full);
                slots_.move(i, target, target.first_empty(slots_.hash(i)));
            }
        }
        slots_ = std::move(target);
    }

    void copy_slots(const Slots& source) {
        slots_ = Slots(source.capacity());
        for (std::size_t i = 0; i < source.capacity(); ++i) {
            if (source.hash(i) == 0) {
                continue;
            }
            if constexpr (std::is_same_v<V, NoValue>) {
                slots_.construct(i, source.hash(i), std::as_const(*source.key(i)));
            } else {
                slots_.construct(i, source.hash(i), std::as_const(*source.key(i)),
                                 std::as_const(*source.value(i)));
            }
        }
    }

    template <class Iterator>
    IteratorRange<Iterator> part(std::size_t i, std::size_t n) const noexcept {
        invariant(i < n, "a partition's number is below the number of partitions");
        const auto start = [&](std::size_t k) {
            return capacity() / n * k + std::min<std::size_t>(k, capacity() % n);
        };
        return {{slots_, start(i)}, {slots_, start(i + 1)}};
    }

    Slots slots_;
    std::size_t size_ = 0;
    [[no_unique_address]] Hash hash_;
    [[no_unique_address]] Equal equal_;
};

}  // namespace ecsd::detail
