#pragma once

#include <functional>
#include <utility>

#include <ecsd/detail/hash_table.hpp>

namespace ecsd {

/// The keys of a `FlatHashMap`, without values. The same rules apply.
template <class K, class Hash = detail::DefaultHash<K>, class Equal = std::equal_to<>>
class FlatHashSet : private detail::HashTable<K, detail::NoValue, Hash, Equal> {
    using Table = detail::HashTable<K, detail::NoValue, Hash, Equal>;

public:
    using value_type = K;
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

    /// False, with `key` untouched, if it is already present.
    template <class Key = K>
    bool insert(Key&& key) {
        return this->locate_or_add(std::forward<Key>(key)).second;
    }
};

}  // namespace ecsd
