#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <ecsd/entity.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "types/rules.hpp"
#include "world/indexes/index.hpp"
#include "world/indexes/ranked_list.hpp"

namespace ecsd::world {

class World;

/// A value as an ordered index compares it.
struct IndexKey {
    /// In the order of the numbers or handles. Of a text: its start, or its hash.
    std::uint64_t bits = 0;
    std::string_view text{};

    static IndexKey of(Entity handle) noexcept {
        return {std::uint64_t{handle.slot} << 32U | handle.generation};
    }

    /// Of a number or a handle as it is stored. NaN and the null handle have none.
    static std::optional<IndexKey> of(FieldType type, const std::byte* value) noexcept;

    /// Unless the rule is ordered, texts are in no useful order, and the empty one has no key.
    static std::optional<IndexKey> of(const Rule& rule, std::string_view text) noexcept;

    friend std::strong_ordering operator<=>(const IndexKey&, const IndexKey&) = default;
};

/// The entries of an index from `begin` and before `end`.
struct Ranks {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const noexcept { return end - begin; }

    Ranks within(Ranks other) const noexcept {
        const auto first = std::max(begin, other.begin);
        return {first, std::max(first, std::min(end, other.end))};
    }
};

/// The entities in the order of one field or text, and then of their slots. It serves keys,
/// ordered indexes, and relations in reverse. A collection has an entry for each of its handles.
///
/// It keeps no copy of a text, and reads the world where two have the same `bits`.
class OrderedIndex final : public Index {
public:
    /// It starts with every entity that has the component.
    OrderedIndex(const World& world, ComponentId component, Rule rule);

    ComponentId component() const noexcept { return component_; }
    const Rule& rule() const noexcept { return rule_; }

    /// How many entries come before a key, and how many do not come after it.
    std::size_t lower_bound(const IndexKey& key) const noexcept;
    std::size_t upper_bound(const IndexKey& key) const noexcept;
    Ranks find(const IndexKey& key) const noexcept;

    IndexKey key_at(std::size_t rank) const noexcept { return key_of(list_.from(rank).front()); }
    std::uint32_t slot_at(std::size_t rank) const noexcept {
        return list_.from(rank).front().slot();
    }

    /// Calls `visit(slot)` for each entry.
    template <class Visit>
    void for_each(Ranks ranks, Visit visit) const {
        while (ranks.size() > 0) {
            const auto entries = list_.from(ranks.begin);
            for (const auto entry : entries.first(std::min(entries.size(), ranks.size()))) {
                visit(entry.slot());
                ++ranks.begin;
            }
        }
    }

    /// Of a live entity's struct or text. Nothing if it lacks that, or its value has no key.
    std::optional<IndexKey> key_in(std::uint32_t slot) const noexcept;

    /// An entity's collection has lost some handles and gained others. Unlike `forget`, this takes
    /// no time for the handles that stay.
    void splice(std::uint32_t slot, std::span<const std::byte> removed,
                std::span<const std::byte> added);

    bool depends_on(CellPart part) const noexcept override { return part.overlaps(rule_.field); }
    void forget(std::uint32_t slot) override;
    void refresh() override;
    std::size_t forgotten() const noexcept override { return forgotten_.size(); }
    std::size_t size() const noexcept override { return list_.size(); }
    std::size_t memory_bytes() const noexcept override {
        return list_.memory_bytes() + forgotten_.memory_bytes();
    }
    void validate() const override;

private:
    template <class Visit>
    void for_each_key(std::uint32_t slot, Visit visit) const;
    template <class Visit>
    void for_each_owned_key(Visit visit) const;

    IndexKey key_of(IndexEntry entry) const noexcept;
    std::strong_ordering compare(IndexEntry entry, const IndexKey& key) const noexcept;
    std::size_t rank_of(const IndexKey& key, std::uint32_t slot) const noexcept;
    void insert(const IndexKey& key, std::uint32_t slot);
    void erase(const IndexKey& key, std::uint32_t slot) noexcept;

    const World& world_;
    ComponentId component_;
    Rule rule_;
    RankedList list_;
    FlatHashSet<std::uint32_t> forgotten_;
};

}  // namespace ecsd::world
