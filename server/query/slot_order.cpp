#include "query/slot_order.hpp"

#include <algorithm>
#include <cstddef>

namespace ecsd::query {
namespace {

/// Sorting an item costs about as much as passing this many slots.
constexpr std::size_t slots_per_sorted_item = 32;

/// No two have one slot, and none equals `Item{}`.
template <class Item>
void sort_items_by_slot(std::vector<Item>& items) {
    if (std::ranges::is_sorted(items, {}, &Item::slot)) {
        return;
    }
    const std::size_t last = std::ranges::max(items, {}, &Item::slot).slot;
    if (items.size() * slots_per_sorted_item < last) {
        std::ranges::sort(items, {}, &Item::slot);
        return;
    }
    std::vector<Item> at_slot(last + 1);
    for (const Item& item : items) {
        at_slot[item.slot] = item;
    }
    std::ranges::remove_copy(at_slot, items.begin(), Item{});
}

/// With no early exit, so that it is vectorised.
bool are_consecutive(const std::uint32_t* slots, std::uint32_t count) {
    std::uint32_t differences = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        differences |= slots[i] ^ (slots[0] + i);
    }
    return differences == 0;
}

}  // namespace

void sort_by_slot(std::vector<Entity>& entities) {
    sort_items_by_slot(entities);
}

void SlotOrder::add(const world::Run& run) {
    const std::uint32_t* const slots = run.table->slots(run.row);
    if (are_consecutive(slots, run.count)) {
        stretches_.push_back({slots[0], run.count});
        return;
    }
    for (std::uint32_t i = 0; i < run.count; ++i) {
        if (i > 0 && slots[i] == slots[i - 1] + 1) {
            ++stretches_.back().count;
        } else {
            stretches_.push_back({slots[i], 1});
        }
    }
}

void SlotOrder::for_each_run(const world::World& world,
                             const std::function<bool(const world::Run&)>& visit) {
    sort_items_by_slot(stretches_);
    for (const auto [slot, count] : stretches_) {
        const world::Run first = world.row_of(slot);
        if (!visit({first.table, first.row, count})) {
            return;
        }
    }
}

}  // namespace ecsd::query
