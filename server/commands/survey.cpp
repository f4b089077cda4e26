#include "commands/survey.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "commands/actions/targets.hpp"
#include "commands/command_table.hpp"
#include "commands/restore/restoring.hpp"

namespace ecsd::commands {
namespace {

/// Fewer entities cannot take much before the transaction itself refuses them.
constexpr std::size_t least_weighed_spawns = 256;

/// The least that one entity's row and values take.
std::uint64_t spawned_bytes(const wire::Spawn& spawn, const world::World& world,
                            const access::Rights& rights) {
    std::uint64_t bytes = sizeof(std::uint32_t);
    BitSet seen;
    for (const auto* column : elements(spawn.columns())) {
        const auto* ref = column->component();
        if (ref == nullptr || !world.catalog().contains(ComponentId{ref->id()}) ||
            seen.test(ref->id()) || !rights.reads(world.catalog()[ComponentId{ref->id()}])) {
            continue;
        }
        seen.set(ref->id());
        const Component& component = world.catalog()[ComponentId{ref->id()}];
        const bool keeps_all = component.kind == ComponentKind::text ||
                               component.is(CollectionKind::list) ||
                               component.is(CollectionKind::queue);
        bytes += world.shape(component.id).cell_bytes +
                 (keeps_all && column->uniform() ? view(column->data()).size() : 0);
    }
    return std::min<std::uint64_t>(bytes, gibibyte);
}

Result<void> check_spawn_count(std::size_t spawns, const Limits& limits) {
    if (spawns > limits.entities) {
        return failure(ErrorCode::limit_exceeded,
                       "the request spawns {} entities; a world holds at most {} (--max-entities)",
                       spawns, limits.entities);
    }
    if (spawns * sizeof(Entity) > limits.request_bytes) {
        return failure(ErrorCode::limit_exceeded,
                       "the request spawns {} entities, whose handles alone are more than {} "
                       "(--max-request-bytes)",
                       spawns, byte_size(limits.request_bytes));
    }
    return {};
}

/// A small command would only wait for this memory. A large one overlaps its own waits.
void prefetch_slots(const wire::Command& command, const world::World& world) {
    for (const Entity handle : Targets::if_few(listed_handles(command))) {
        if (handle.slot < world.entities().slot_count()) {
            __builtin_prefetch(&world.entities().at_slot(handle.slot));
        }
    }
}

/// A request's own frames will be gone when it ends, so they are not held against it.
std::uint64_t used_without(const Request& request, const memory::MemoryLimit& memory) {
    auto used = memory.used_bytes();
    for (const Frame& frame : request.frames) {
        used -= std::min<std::uint64_t>(used, frame.capacity());
    }
    return used;
}

}  // namespace

Result<Survey> Survey::of(const Request& request, const world::World& world, const Limits& limits,
                          const memory::MemoryLimit& memory, std::optional<std::uint32_t>& index) {
    Survey survey{.growth = {memory, used_without(request, memory)}};
    survey.spawns = request.restoring != nullptr ? request.restoring->family.dead_count() : 0;
    bool any_takes_away = false;
    bool any_other = false;
    std::uint64_t row_bytes = 0;
    const auto note = [&](const wire::Command& command) -> Result<void> {
        prefetch_slots(command, world);
        const Effect effect = traits_of(command).effect;
        any_takes_away |= effect == Effect::takes_away;
        any_other |= effect != Effect::takes_away && effect != Effect::checks;
        survey.gives_ttls |= effect == Effect::sets_deadlines;
        const auto* spawn = command.action_as_Spawn();
        if (spawn == nullptr) {
            return {};
        }
        survey.gives_ttls |= spawn->ttls_us() != nullptr;
        survey.spawns += spawn->count();
        ECSD_TRY(check_spawn_count(survey.spawns, limits));
        if (spawn->count() < least_weighed_spawns) {
            return {};
        }
        row_bytes += spawn->count() * spawned_bytes(*spawn, world, *request.rights);
        const auto free_slots = world.entities().slot_count() - world.entities().size();
        const auto slot_bytes =
            (survey.spawns - std::min(survey.spawns, free_slots)) * sizeof(Entity);
        // What earlier commands take away makes room, but not before the commit.
        const auto room = any_takes_away ? memory.room(memory::Use::work) : survey.growth.room();
        if (row_bytes + slot_bytes > room) {
            return failure(ErrorCode::limit_exceeded,
                           "the request spawns {} entities, which take at least {}: the server "
                           "would hold more than {} (--max-memory)",
                           survey.spawns, byte_size(row_bytes + slot_bytes),
                           byte_size(memory.bytes()));
        }
        return {};
    };
    ECSD_TRY(request.for_each_command(index, note));
    survey.only_takes_away = any_takes_away && !any_other;
    if (survey.only_takes_away) {
        survey.growth = {};
    }
    return survey;
}

}  // namespace ecsd::commands
