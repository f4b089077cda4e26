#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "query/execution/batch.hpp"
#include "query/execution/keys.hpp"

namespace ecsd::query {

/// For each row of a batch, the number of its group. 0 is for rows that belong to none.
using GroupNumbers = std::array<std::uint32_t, batch_rows>;

/// Numbers the different keys that it meets, from 1. Being absent counts as one key.
class Dictionary {
public:
    std::size_t size() const noexcept { return keys_.size(); }
    const Key& key_of(std::uint32_t number) const { return keys_[number - 1]; }

    /// `keys` are from `as_keys`.
    void number(const Values& keys, const Batch& batch, world::Budget& work, GroupNumbers& numbers);

private:
    std::uint32_t number_of(const Key& key, bool is_text);

    std::vector<Key> keys_;
    FlatHashMap<Bits, std::uint32_t, expressions::ValueSet::Hash> integers_;
    FlatHashMap<std::string_view, std::uint32_t> texts_;
    std::uint32_t absent_ = 0;

    /// The last key of 64 bits that fell here, by its low bits. Most rows need no more than this.
    struct Recent {
        std::int64_t key = 0;
        std::uint32_t number = 0;
    };
    std::vector<Recent> recent_;
};

}  // namespace ecsd::query
