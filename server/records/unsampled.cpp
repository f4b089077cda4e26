#include "records/unsampled.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "records/operation_codec.hpp"
#include "world/scattered_rows.hpp"
#include "world/transaction/sweep.hpp"

namespace ecsd::records {
namespace {

constexpr std::uint32_t slots_per_word = 64;

/// Bounds the copy that is made on the way, and keeps it in the cache.
constexpr std::size_t most_bytes_in_one_set = 256 * kibibyte;

bool is_still_sampled(const Catalog& catalog, ComponentId component) {
    return catalog.contains(component) && catalog.is_sampled(component);
}

}  // namespace

void write_whole_structs(ByteWriter& out, const world::World& world, ComponentId component,
                         std::span<const Entity> entities) {
    const auto size = world.shape(component).cell_bytes;
    const auto most = std::max<std::size_t>(1, most_bytes_in_one_set / size);
    std::vector<std::byte> data(std::min(most, entities.size()) * size);
    world::CellFinder cells(world, component);
    while (!entities.empty()) {
        const auto some = entities.first(std::min(most, entities.size()));
        std::byte* next = data.data();
        world::with_known_size(size, [&](auto known) {
            for (const world::Run& run : world::runs_of(world, some)) {
                cells.for_each(run, [&](const std::byte* cell) {
                    std::memcpy(next, cell, known);
                    next += known;
                });
            }
        });
        const world::Values values{component, 0, size, false, {data.data(), next}};
        write_operation(out, Set{some, {&values, 1}});
        entities = entities.subspan(some.size());
    }
}

std::optional<world::WorldTime> Unsampled::Entry::due(const Catalog& catalog) const noexcept {
    if (!since || !is_still_sampled(catalog, component)) {
        return std::nullopt;
    }
    return *since + catalog.rules(component).sample_interval;
}

// Slots mostly come in order, so a word is gathered in a register and stored once.
template <class Item, class SlotOf>
void Unsampled::Entry::mark(std::span<const Item> items, SlotOf slot_of) {
    for (std::size_t i = 0; i < items.size();) {
        const std::uint32_t word = std::invoke(slot_of, items[i]) / slots_per_word;
        std::uint64_t bits = 0;
        for (; i < items.size() && std::invoke(slot_of, items[i]) / slots_per_word == word; ++i) {
            bits |= std::uint64_t{1} << (std::invoke(slot_of, items[i]) % slots_per_word);
        }
        if (word >= words.size()) {
            words.resize(word + 1);
        }
        words[word] |= bits;
    }
}

Unsampled::Entry& Unsampled::entry_for(ComponentId component) {
    const auto found = std::ranges::find(entries_, component, &Entry::component);
    if (found != entries_.end()) {
        return *found;
    }
    awaits_start_ = true;
    return entries_.emplace_back(Entry{component});
}

void Unsampled::note(ComponentId component, std::span<const Entity> entities) {
    entry_for(component).mark(entities, &Entity::slot);
}

void Unsampled::note(ComponentId component, std::span<const world::Run> runs) {
    Entry& entry = entry_for(component);
    for (const world::Run& run : runs) {
        entry.mark(std::span<const std::uint32_t>{run.table->slots(run.row), run.count},
                   std::identity{});
    }
}

void Unsampled::start_intervals(world::WorldTime now) noexcept {
    for (Entry& entry : entries_) {
        entry.since = entry.since.value_or(now);
    }
    awaits_start_ = false;
}

std::optional<world::WorldTime> Unsampled::next_due(const Catalog& catalog) const noexcept {
    std::optional<world::WorldTime> first;
    for (const Entry& entry : entries_) {
        if (const auto due = entry.due(catalog)) {
            first = std::min(*due, first.value_or(*due));
        }
    }
    return first;
}

void Unsampled::write(ByteWriter& out, const world::World& world, world::WorldTime due_by) const {
    std::vector<Entity> entities;
    for (const Entry& entry : entries_) {
        if (const auto due = entry.due(world.catalog()); !due || *due > due_by) {
            continue;
        }
        entities.clear();
        for (std::uint32_t word = 0; word < entry.words.size(); ++word) {
            for (auto bits = entry.words[word]; bits != 0; bits &= bits - 1) {
                const std::uint32_t slot = word * slots_per_word + std::countr_zero(bits);
                if (world.is_live(slot) && world.has(slot, entry.component)) {
                    entities.push_back(world.entities().handle_at(slot));
                }
            }
        }
        write_whole_structs(out, world, entry.component, entities);
    }
}

void Unsampled::forget(const Catalog& catalog, world::WorldTime due_by) noexcept {
    std::erase_if(entries_, [&](const Entry& entry) {
        return entry.since && entry.due(catalog).value_or(due_by) <= due_by;
    });
}

}  // namespace ecsd::records
