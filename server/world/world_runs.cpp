// Sweeps over lists of handles. A list that came from a query mostly names slot after slot, and
// such a stretch is compared with the slots a block at a time.

#include <algorithm>
#include <array>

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

ECSD_VECTOR_CODE std::size_t consecutive_blocks(std::span<const Entity> list) noexcept {
    // A handle's slot is the low half of its bytes.
    const auto first = load<std::uint64_t>(list.data());
    std::size_t done = 0;
    for (; done + sweep_block <= list.size(); done += sweep_block) {
        std::uint64_t wrong = 0;
        for (std::size_t i = done; i < done + sweep_block; ++i) {
            wrong |= load<std::uint64_t>(&list[i]) ^ (first + i);
        }
        if (wrong != 0) {
            break;
        }
    }
    return done;
}

}  // namespace

std::size_t consecutive_handles(std::span<const Entity> list) noexcept {
    std::size_t count = may_be_in_step(list) ? consecutive_blocks(list) : 0;
    while (count < list.size() && list[count].slot == list[0].slot + count &&
           list[count].generation == list[0].generation) {
        ++count;
    }
    return count;
}

bool World::all_live(std::span<const Entity> list) const noexcept {
    bool live = true;
    while (!list.empty()) {
        std::size_t done =
            may_be_in_step(list) ? in_step(list, entities().slots_from(list[0].slot), 0) : 0;
        if (done == 0) {
            const auto batch = list.first(std::min(list.size(), ScatteredRows::most));
            for (const Entity entity : batch) {
                if (entity.slot < entities().slot_count()) {
                    __builtin_prefetch(&entities().at_slot(entity.slot));
                }
            }
            for (const Entity entity : batch) {
                live &= entities().contains(entity);
            }
            done = batch.size();
        }
        list = list.subspan(done);
    }
    return live;
}

bool World::are_next_new(std::span<const Entity> list) const noexcept {
    return !list.empty() && list.front() == Entity{entities().slot_count(), 1} &&
           list.size() <= UINT32_MAX - list.front().slot &&
           consecutive_handles(list) == list.size();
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
    std::array<const std::uint32_t*, ScatteredRows::most> numbers;
    while (!runs.empty()) {
        const auto batch = runs.first(std::min(runs.size(), numbers.size()));
        for (std::size_t i = 0; i < batch.size(); ++i) {
            numbers[i] = batch[i].table->slots(batch[i].row);
            __builtin_prefetch(numbers[i]);
        }
        for (std::size_t i = 0; i < batch.size(); ++i) {
            __builtin_prefetch(&entities().at_slot(*numbers[i]));
        }
        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (batch[i].count == 1) {
                *out = entities().handle_at(*numbers[i]);
            } else {
                handles_of(batch[i], out);
            }
            out += batch[i].count;
        }
        runs = runs.subspan(batch.size());
    }
}

}  // namespace ecsd::world
