// Sweeps over lists of handles. A list that came from a query mostly names slot after slot, and
// such a stretch is compared with the slots a block at a time.

#include <algorithm>

#include "base/raw_bytes.hpp"
#include "world/scattered_rows.hpp"
#include "world/vector_code.hpp"
#include "world/world.hpp"

namespace ecsd::world {
namespace {

using EntitySlot = HandlePool<Location, EntityTag>::Slot;

constexpr std::uint32_t sweep_block = 32;

/// How many of the first handles, in whole blocks, are those of `slots`, which start at the
/// first's. The bits of `location_mask` must also be those of consecutive locations.
ECSD_VECTOR_CODE std::uint32_t in_step(std::span<const Entity> list,
                                       std::span<const EntitySlot> slots,
                                       std::uint32_t location_mask) noexcept {
    const auto location = [&](std::size_t i) { return load<std::uint32_t>(slots[i].value.bytes); };
    const auto most = std::min(list.size(), slots.size());
    std::uint32_t done = 0;
    for (; done + sweep_block <= most; done += sweep_block) {
        const auto first_slot = list[0].slot + done;
        const auto first_location = location(0) + done;
        const Entity* const handles = list.data() + done;
        std::uint32_t wrong = 0;
        for (std::uint32_t i = 0; i < sweep_block; ++i) {
            const std::size_t at = std::size_t{done} + i;
            wrong |= (handles[i].slot ^ (first_slot + i)) |
                     (handles[i].generation ^ slots[at].generation) |
                     (~handles[i].generation & 1U) |
                     ((location(at) ^ (first_location + i)) & location_mask);
        }
        if (wrong != 0) {
            break;
        }
    }
    return done;
}

bool may_be_in_step(std::span<const Entity> list) noexcept {
    return list.size() >= sweep_block &&
           list[sweep_block - 1].slot - list[0].slot == sweep_block - 1;
}

ECSD_VECTOR_CODE std::uint32_t copy_handles_in_step(std::span<const std::uint32_t> numbers,
                                                    std::span<const EntitySlot> slots,
                                                    Entity* __restrict out) noexcept {
    const auto count = static_cast<std::uint32_t>(std::min(numbers.size(), slots.size()));
    const auto first = numbers[0];
    std::uint32_t wrong = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        wrong |= numbers[i] ^ (first + i);
        out[i] = {first + i, slots[i].generation};
    }
    return wrong == 0 ? count : 0;
}

}  // namespace

bool World::all_live(std::span<const Entity> list) const noexcept {
    bool live = true;
    while (!list.empty()) {
        std::size_t done =
            may_be_in_step(list) ? in_step(list, entities().slots_from(list[0].slot), 0) : 0;
        if (done == 0) {
            done = std::min<std::size_t>(list.size(), sweep_block);
            for (std::size_t i = 0; i < done; ++i) {
                if (i + fetch_distance < list.size() &&
                    list[i + fetch_distance].slot < entities().slot_count()) {
                    __builtin_prefetch(&entities().at_slot(list[i + fetch_distance].slot));
                }
                live &= entities().contains(list[i]);
            }
        }
        list = list.subspan(done);
    }
    return live;
}

std::uint32_t World::run_length(std::span<const Entity> list, Location start) const noexcept {
    std::uint32_t count = 0;
    while (count < list.size()) {
        const auto rest = list.subspan(count);
        const Location* next = entities().find(rest[0]);
        if (next == nullptr || *next != Location{static_cast<std::uint32_t>(start) + count}) {
            break;
        }
        // Trying at every row would cost a block's work for each row of a list that nearly is.
        const bool tries = (count % sweep_block == 0) && may_be_in_step(rest);
        count += std::max(1U, tries ? in_step(rest, entities().slots_from(rest[0].slot), ~0U) : 0);
    }
    return count;
}

void World::handles_of(const Run& run, Entity* out) const noexcept {
    std::span slots{run.table->slots(run.row), run.count};
    while (slots.size() >= sweep_block && slots.back() - slots.front() == slots.size() - 1) {
        const auto done = copy_handles_in_step(slots, entities().slots_from(slots[0]), out);
        if (done == 0) {
            break;
        }
        slots = slots.subspan(done);
        out += done;
    }
    for (const auto slot : slots) {
        *out++ = entities().handle_at(slot);
    }
}

// A row that lies apart misses the cache twice: for its slot's number, and then for the slot.
void World::handles_of(std::span<const Run> runs, Entity* out) const noexcept {
    const auto number_of = [&](std::size_t i) { return runs[i].table->slots(runs[i].row); };
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (i + 2 * fetch_distance < runs.size()) {
            __builtin_prefetch(number_of(i + 2 * fetch_distance));
            __builtin_prefetch(&entities().at_slot(*number_of(i + fetch_distance)));
        }
        if (runs[i].count == 1) {
            *out = entities().handle_at(*number_of(i));
        } else {
            handles_of(runs[i], out);
        }
        out += runs[i].count;
    }
}

}  // namespace ecsd::world
