#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <ecsd/detail/raw_storage.hpp>

namespace ecsd::detail {

/// The mapped type of a set.
struct NoValue {};

/// The memory of a hash table, and the lifetimes of its entries.
///
/// Hashes have an array of their own, which is dense enough to stay in the cache, and in which
/// zero marks an empty slot. A key lies beside its value. Values that are not trivially copyable
/// tend to be large, and live in a third array.
template <class K, class V>
class HashSlots {
public:
    static constexpr std::size_t group_slots = 64;

    HashSlots() = default;

    /// `capacity` is a power of two, from `group_slots` to 2^31.
    explicit HashSlots(std::size_t capacity)
        : hashes_(capacity),
          slots_(capacity),
          values_(parallel_values ? capacity : 0),
          shift_(32 - std::countr_zero(capacity)) {
        std::uninitialized_fill_n(hashes_.data(), capacity, 0U);
    }

    HashSlots(HashSlots&&) noexcept = default;
    HashSlots& operator=(HashSlots&& source) noexcept {
        HashSlots other(std::move(source));
        std::swap(hashes_, other.hashes_);
        std::swap(slots_, other.slots_);
        std::swap(values_, other.values_);
        std::swap(shift_, other.shift_);
        return *this;
    }

    ~HashSlots() {
        if constexpr (!std::is_trivially_destructible_v<K> || parallel_values) {
            clear();
        }
    }

    std::size_t capacity() const noexcept { return slots_.capacity(); }
    std::size_t memory_bytes() const noexcept {
        return hashes_.bytes() + slots_.bytes() + values_.bytes();
    }

    /// Where probing starts. Using the top bits lets growth write its new array in order.
    std::size_t home(std::uint32_t hash) const noexcept { return hash >> shift_; }
    std::size_t wrap(std::size_t i) const noexcept { return i & (capacity() - 1); }

    std::uint32_t hash(std::size_t i) const noexcept { return hashes_[i]; }
    K* key(std::size_t i) const noexcept { return slots_[i].key.data(); }
    V* value(std::size_t i) const noexcept {
        if constexpr (parallel_values) {
            return values_.data() + i;
        } else {
            return slots_[i].value.data();
        }
    }

    /// A bit for each full slot of a group. A loop over those bits mispredicts no test for empty.
    std::uint64_t full_in_group(std::size_t first) const noexcept {
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < group_slots; ++i) {
            bits |= std::uint64_t{hash(first + i) != 0} << i;
        }
        return bits;
    }

    std::size_t first_empty(std::uint32_t entry_hash) const noexcept {
        std::size_t i = home(entry_hash);
        while (hash(i) != 0) {
            i = wrap(i + 1);
        }
        return i;
    }

    template <class Key, class... Args>
    void construct(std::size_t i, std::uint32_t entry_hash, Key&& new_key, Args&&... args) {
        std::construct_at(key(i), std::forward<Key>(new_key));
        if constexpr (has_values) {
            try {
                std::construct_at(value(i), std::forward<Args>(args)...);
            } catch (...) {
                std::destroy_at(key(i));
                throw;
            }
        }
        hashes_[i] = entry_hash;
    }

    void destroy(std::size_t i) noexcept {
        hashes_[i] = 0;
        std::destroy_at(key(i));
        if constexpr (has_values) {
            std::destroy_at(value(i));
        }
    }

    /// Moves entry `i` to an empty slot of `target`, which may be this object.
    void move(std::size_t i, HashSlots& target, std::size_t empty) noexcept {
        relocate(key(i), 1, target.key(empty));
        if constexpr (has_values) {
            relocate(value(i), 1, target.value(empty));
        }
        target.hashes_[empty] = std::exchange(hashes_[i], 0);
    }

    void clear() noexcept {
        for (std::size_t i = 0; i < capacity(); ++i) {
            if (hash(i) != 0) {
                destroy(i);
            }
        }
    }

private:
    static constexpr bool has_values = !std::is_same_v<V, NoValue>;
    static constexpr bool parallel_values = !std::is_trivially_copyable_v<V>;

    struct Slot {
        RawInline<K> key;
        [[no_unique_address]] std::conditional_t<has_values && !parallel_values, RawInline<V>,
                                                 NoValue> value;
    };

    RawArray<std::uint32_t> hashes_;
    RawArray<Slot> slots_;
    RawArray<V> values_;
    int shift_ = 0;
};

}  // namespace ecsd::detail
