#include "world/indexes/ordered_index.hpp"

#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>
#include <vector>

#include <xxhash.h>

#include "base/raw_bytes.hpp"
#include "world/world.hpp"

namespace ecsd::world {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

/// Calls `visit(key)` for each handle that is not null.
template <class Visit>
void for_each_handle_key(std::span<const std::byte> handles, Visit visit) {
    for (std::size_t at = 0; at < handles.size(); at += sizeof(Entity)) {
        if (const auto handle = load<Entity>(&handles[at])) {
            visit(IndexKey::of(handle));
        }
    }
}

}  // namespace

std::optional<IndexKey> IndexKey::of(FieldType type, const std::byte* value) noexcept {
    if (type == FieldType::handle) {
        const auto handle = load<Entity>(value);
        return handle ? std::optional{of(handle)} : std::nullopt;
    }
    return visit_number(type, [&]<class T>(T) -> std::optional<IndexKey> {
        const auto number = load<T>(value);
        if constexpr (std::is_floating_point_v<T>) {
            // Adding zero turns -0 into 0.
            const auto bits = std::bit_cast<std::uint64_t>(number + 0.0);
            return std::isnan(number)
                       ? std::nullopt
                       : std::optional{IndexKey{bits < sign_bit ? bits | sign_bit : ~bits}};
        } else if constexpr (std::is_signed_v<T>) {
            return IndexKey{static_cast<std::uint64_t>(std::int64_t{number}) ^ sign_bit};
        } else {
            return IndexKey{number};
        }
    });
}

std::optional<IndexKey> IndexKey::of(const Rule& rule, std::string_view text) noexcept {
    if (!rule.is_ordered) {
        return text.empty() ? std::nullopt
                            : std::optional{IndexKey{XXH3_64bits(text.data(), text.size()), text}};
    }
    IndexKey key{.text = text};
    for (std::size_t i = 0; i < sizeof key.bits; ++i) {
        key.bits = key.bits << 8U | (i < text.size() ? static_cast<unsigned char>(text[i]) : 0U);
    }
    return key;
}

template <class Visit>
void OrderedIndex::for_each_key(std::uint32_t slot, Visit visit) const {
    if (!world_.is_live(slot)) {
        return;
    }
    if (rule_.kind != ComponentKind::collection) {
        if (const auto key = key_in(slot)) {
            visit(*key);
        }
    } else if (const std::byte* cell = world_.cell(slot, component_)) {
        const auto elements = world_.collections().elements(world_.shape(component_), cell);
        elements.for_each_piece(0, elements.size(), [&](const std::byte* piece, std::size_t count) {
            for_each_handle_key({piece, count * sizeof(Entity)}, visit);
        });
    }
}

template <class Visit>
void OrderedIndex::for_each_owned_key(Visit visit) const {
    world_.for_each_cells(component_, [&](const CellRun& cells) {
        for (const auto slot : cells.slots) {
            for_each_key(slot, [&](const IndexKey& key) { visit(key, slot); });
        }
    });
}

OrderedIndex::OrderedIndex(const World& world, ComponentId component, Rule rule)
    : world_(world), component_(component), rule_(std::move(rule)) {
    std::vector<IndexEntry> entries;
    entries.reserve(world.count(component));
    for_each_owned_key(
        [&](const IndexKey& key, std::uint32_t slot) { entries.emplace_back(key.bits, slot); });
    std::ranges::sort(entries, {},
                      [](IndexEntry entry) { return std::pair{entry.key(), entry.slot()}; });

    // Each text is looked up once, and not for each comparison.
    std::vector<std::pair<std::string_view, std::uint32_t>> alike;
    for (auto next = entries.begin(); rule_.kind == ComponentKind::text && next != entries.end();) {
        const auto bits = next->key();
        const auto end = std::find_if(next, entries.end(),
                                      [&](IndexEntry entry) { return entry.key() != bits; });
        if (end - next > 1) {
            alike.clear();
            std::for_each(next, end, [&](IndexEntry entry) {
                alike.emplace_back(key_of(entry).text, entry.slot());
            });
            std::ranges::sort(alike);
            std::ranges::transform(alike, next,
                                   [&](const auto& one) { return IndexEntry{bits, one.second}; });
        }
        next = end;
    }
    list_ = RankedList(entries);
}

std::optional<IndexKey> OrderedIndex::key_in(std::uint32_t slot) const noexcept {
    const std::byte* cell = world_.cell(slot, component_);
    if (cell == nullptr) {
        return std::nullopt;
    }
    return rule_.kind == ComponentKind::text
               ? IndexKey::of(rule_, world_.text_in(cell, component_))
               : IndexKey::of(rule_.field.type, cell + rule_.field.offset);
}

IndexKey OrderedIndex::key_of(IndexEntry entry) const noexcept {
    return {entry.key(), rule_.kind == ComponentKind::text
                             ? world_.text_in(world_.cell(entry.slot(), component_), component_)
                             : std::string_view{}};
}

inline std::strong_ordering OrderedIndex::compare(IndexEntry entry,
                                                  const IndexKey& key) const noexcept {
    return entry.key() != key.bits || rule_.kind != ComponentKind::text
               ? entry.key() <=> key.bits
               : key_of(entry).text <=> key.text;
}

std::size_t OrderedIndex::lower_bound(const IndexKey& key) const noexcept {
    return rank_of(key, 0);
}

std::size_t OrderedIndex::upper_bound(const IndexKey& key) const noexcept {
    return rank_of(key, UINT32_MAX);
}

// Most keys have few entries or none, which saves a second search.
Ranks OrderedIndex::find(const IndexKey& key) const noexcept {
    constexpr std::size_t most_tried = 3;
    const auto begin = lower_bound(key);
    const auto next = begin < size() ? list_.from(begin) : std::span<const IndexEntry>{};
    for (std::size_t i = 0; i < std::min(most_tried, next.size()); ++i) {
        if (std::is_neq(compare(next[i], key))) {
            return {begin, begin + i};
        }
    }
    return {begin, upper_bound(key)};
}

std::size_t OrderedIndex::rank_of(const IndexKey& key, std::uint32_t slot) const noexcept {
    return list_.partition_point([&](IndexEntry entry) {
        const auto order = compare(entry, key);
        return std::is_eq(order) ? entry.slot() < slot : std::is_lt(order);
    });
}

void OrderedIndex::insert(const IndexKey& key, std::uint32_t slot) {
    list_.insert(rank_of(key, slot), {key.bits, slot});
}

void OrderedIndex::erase(const IndexKey& key, std::uint32_t slot) noexcept {
    const auto rank = rank_of(key, slot);
    invariant(list_.from(rank).front() == IndexEntry{key.bits, slot},
              "an index has an entry for each value");
    list_.erase(rank);
}

void OrderedIndex::splice(std::uint32_t slot, std::span<const std::byte> removed,
                          std::span<const std::byte> added) {
    if (!forgotten_.contains(slot)) {
        for_each_handle_key(removed, [&](const IndexKey& key) { erase(key, slot); });
        for_each_handle_key(added, [&](const IndexKey& key) { insert(key, slot); });
    }
}

void OrderedIndex::forget(std::uint32_t slot) {
    if (forgotten_.insert(slot)) {
        for_each_key(slot, [&](const IndexKey& key) { erase(key, slot); });
    }
}

void OrderedIndex::refresh() {
    if (forgotten_.empty()) {
        return;
    }
    for (const auto slot : std::exchange(forgotten_, {})) {
        for_each_key(slot, [&](const IndexKey& key) { insert(key, slot); });
    }
}

void OrderedIndex::validate() const {
    list_.validate();
    std::vector<std::pair<IndexKey, std::uint32_t>> expected;
    for_each_owned_key([&](const IndexKey& key, std::uint32_t slot) {
        if (!forgotten_.contains(slot)) {
            expected.emplace_back(key, slot);
        }
    });
    std::ranges::sort(expected);
    invariant(expected.size() == size(), "an index has an entry for each value");
    for (std::size_t rank = 0; const auto& [key, slot] : expected) {
        invariant(list_.from(rank++).front() == IndexEntry{key.bits, slot},
                  "an index has its entries in order");
    }
}

}  // namespace ecsd::world
