// The commands that write entities and whole values.

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "cpp/access.hpp"
#include "cpp/requests/command_encoder.hpp"
#include "cpp/requests/parameters_part.hpp"
#include "wire/write_table.hpp"

namespace ecsd::detail {
namespace {

Result<NumbersPart> ttls_part(const Ttls& ttls, Cost& cost) {
    const NumberList& list = Access::list(ttls);
    if (std::ranges::count(list.values, bad_ttl_us) != 0) {
        return failure(ErrorCode::invalid_argument,
                       "a time to live must be from zero to a thousand years");
    }
    return NumbersPart::of(list, "times to live", cost);
}

}  // namespace

Result<void> CommandEncoder::encode(const Spawn& spawn) {
    note_write();
    command().answer = Answer::kept_rows;
    if (spawn.count > std::numeric_limits<std::uint32_t>::max() - spawned_) {
        return failure(ErrorCode::limit_exceeded, "no request can spawn {} more entities",
                       spawn.count);
    }
    Cost cost{.rows = spawn.count, .counts_entities = true};
    const bool named = spawn.names.size() != 0;
    if (named) {
        ECSD_TRY(add_cost_of_names(spawn.names, cost));
    }
    std::optional<wire::ComponentRef> recipe;
    if (spawn.from_template != nullptr) {
        const auto found = resolve_(*spawn.from_template, ComponentKind::entity_template);
        ECSD_TRY(found);
        recipe = reference_to(**found);
    }
    const auto ttls = ttls_part(spawn.ttls, cost);
    ECSD_TRY(ttls);
    const auto& times = Access::list(spawn.ttls).values;
    const bool expire = std::ranges::count(times, no_ttl_us) != std::ssize(times);
    const auto columns =
        ColumnsPart::of(Access::list(spawn.columns), Holds::whole_value, resolve_, room(), cost);
    ECSD_TRY(columns);
    Cost unused;
    const auto spawned = TargetPart::of(
        SpawnRange{spawned_, static_cast<std::uint32_t>(spawn.count)}, resolve_, unused);
    spawned_ += static_cast<std::uint32_t>(spawn.count);
    return add_pieces(
        cost,
        [&](Run run) {
            const auto values = columns->write(run, frame_);
            const auto lives = expire ? ttls->write<std::int64_t>(run, frame_) : 0;
            return wire::CreateSpawn(frame_.builder(), static_cast<std::uint32_t>(run.count),
                                     values, named ? write(spawn.names, run, frame_) : 0,
                                     recipe ? &*recipe : nullptr, lives);
        },
        [&](Run run) { return push_rest(*spawned, *columns, run, {}); });
}

// A target can be repeated only within one piece, so this is cut reluctantly.
Result<void> CommandEncoder::encode(const Despawn& despawn) {
    note_write();
    const bool skip = note_skips(despawn.if_unable);
    Cost cost;
    const auto target = TargetPart::of(despawn.target, resolve_, cost);
    ECSD_TRY(target);
    cost.cut_reluctantly = true;
    return add_pieces(cost, [&](Run run) {
        return wire::CreateDespawn(frame_.builder(), target->type(), target->write(run, frame_),
                                   skip);
    });
}

Result<void> CommandEncoder::encode(const Set& set) {
    note_write();
    const bool skip = note_skips(set.if_unable);
    Cost cost;
    const auto target = TargetPart::of(set.target, resolve_, cost);
    ECSD_TRY(target);
    const auto columns =
        ColumnsPart::of(Access::list(set.columns), Holds::whole_value, resolve_, room(), cost);
    ECSD_TRY(columns);
    ECSD_TRY(check_cuts(*target, *columns, skip && columns->can_be_unable()));
    return add_pieces(
        cost,
        [&](Run run) {
            const auto values = columns->write(run, frame_);
            return write_table<wire::CreateSet>(frame_.builder(), target->type(),
                                                target->write(run, frame_), values, skip);
        },
        [&](Run run) { return push_rest(*target, *columns, run, {.if_unable = set.if_unable}); });
}

// Every chunk has the same components, so what is wrong with any is found at the first.
Result<void> CommandEncoder::encode(const WriteBack& write_back) {
    if (write_back.chunks.empty()) {
        return encode(Set{std::span<const Entity>{}, Columns{}, write_back.if_unable});
    }
    for (const Chunk& chunk : write_back.chunks) {
        std::vector<Column> columns;
        for (const auto& source : write_back.sources) {
            const RawColumn& column = chunk.columns[source.column];
            const auto component = resolve_(source.component);
            ECSD_TRY(component);
            ECSD_TRY(resolve_.cache.check_rows(column, **component));
            columns.push_back(Column::each(source.component, column.data));
        }
        ECSD_TRY(encode(Set{chunk.entities, std::move(columns), write_back.if_unable}));
    }
    return {};
}

Result<void> CommandEncoder::encode(const Update& update) {
    note_write();
    const bool skip = note_skips(update.if_unable);
    Cost cost;
    const auto target = TargetPart::of(update.target, resolve_, cost);
    ECSD_TRY(target);
    ECSD_TRY(add_parameters(update.parameters, cost));
    cost.fixed_bytes += update.assignments.size();
    if (cost.rows > 1) {
        prepare_to_cut(update.assignments, room(), cost);
    }
    return add_pieces(cost, [&](Run run) {
        const auto text = write_text(update.assignments, frame_);
        return write_table<wire::CreateUpdate>(frame_.builder(), target->type(),
                                               target->write(run, frame_), text, skip);
    });
}

Result<void> CommandEncoder::encode(const Remove& remove) {
    note_write();
    const bool skip = note_skips(remove.if_unable);
    Cost cost;
    const auto target = TargetPart::of(remove.target, resolve_, cost);
    ECSD_TRY(target);
    ComponentList components;
    ECSD_TRY(components.add(remove.components, resolve_, cost));
    return add_pieces(cost, [&](Run run) {
        const auto list = components.write(frame_);
        return wire::CreateRemove(frame_.builder(), target->type(), target->write(run, frame_),
                                  list, skip);
    });
}

// Entities can trade names only within one piece, so this is cut reluctantly.
Result<void> CommandEncoder::encode(const Rename& rename) {
    note_write();
    const bool skip = note_skips(rename.if_unable);
    Cost cost;
    const auto target = TargetPart::of(rename.target, resolve_, cost);
    ECSD_TRY(target);
    if (!cost.counts_entities) {
        return failure(ErrorCode::invalid_argument,
                       "a filter's matches come in no order, so they cannot take names");
    }
    ECSD_TRY(add_cost_of_names(rename.names, cost));
    cost.cut_reluctantly = true;
    return add_pieces(cost, [&](Run run) {
        const auto names = write(rename.names, run, frame_);
        return wire::CreateRename(frame_.builder(), target->type(), target->write(run, frame_),
                                  names, skip);
    });
}

Result<void> CommandEncoder::encode(const SetTtl& set) {
    note_write();
    const bool skip = note_skips(set.if_unable);
    Cost cost;
    const auto target = TargetPart::of(set.target, resolve_, cost);
    ECSD_TRY(target);
    const auto ttls = ttls_part(set.ttls, cost);
    ECSD_TRY(ttls);
    return add_pieces(cost, [&](Run run) {
        const auto times = ttls->write<std::int64_t>(run, frame_);
        return wire::CreateSetTtl(frame_.builder(), target->type(), target->write(run, frame_),
                                  times, skip);
    });
}

}  // namespace ecsd::detail
