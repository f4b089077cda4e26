#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include <ecsd/detail/hash_table.hpp>

namespace ecsd {

/// A hash map in one flat array, with no allocation for each entry and no tombstones.
///
/// Adding or erasing a key invalidates every reference and iterator. Iteration yields
/// `std::pair<const K&, V&>` by value, in no promised order: write `for (auto [key, value] : map)`.
/// `std::string` keys are looked up as `std::string_view`. The hash is mixed but not seeded, so it
/// withstands patterned keys, not chosen ones.
template <class K, class V, class Hash = detail::DefaultHash<K>, class Equal = std::equal_to<>>
class FlatHashMap : private detail::HashTable<K, V, Hash, Equal> {
    using Table = detail::HashTable<K, V, Hash, Equal>;
    using typename Table::Lookup;

public:
    using key_type = K;
    using mapped_type = V;
    using typename Table::const_iterator;
    using typename Table::iterator;

    using Table::begin;
    using Table::capacity;
    using Table::clear;
    using Table::contains;
    using Table::empty;
    using Table::end;
    using Table::erase;
    using Table::memory_bytes;
    using Table::partition;
    using Table::reserve;
    using Table::shrink_to_fit;
    using Table::size;

    const V* find(Lookup key) const {
        const std::size_t slot = this->locate(key);
        return slot != Table::nowhere ? this->value_in(slot) : nullptr;
    }
    V* find(Lookup key) { return const_cast<V*>(std::as_const(*this).find(key)); }

    /// The key's value, and whether it is new. The arguments are untouched if it is not.
    template <class Key = K, class... Args>
    std::pair<V*, bool> try_emplace(Key&& key, Args&&... args) {
        const auto [slot, added] =
            this->locate_or_add(std::forward<Key>(key), std::forward<Args>(args)...);
        return {this->value_in(slot), added};
    }

    /// The key's value, which is value-initialised if the key is new.
    template <class Key = K>
    V& operator[](Key&& key) {
        return *try_emplace(std::forward<Key>(key)).first;
    }

    /// Assigns to the key's value. False, with `value` untouched, if there is no such key.
    template <class Value = V>
    bool try_update(Lookup key, Value&& value) {
        V* existing = find(key);
        if (existing != nullptr) {
            *existing = std::forward<Value>(value);
        }
        return existing != nullptr;
    }
};

}  // namespace ecsd
