#include "commands/actions/targets.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "commands/actions/formulas.hpp"
#include "commands/actions/references.hpp"
#include "commands/rights/permission.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::commands {
namespace {

const ComponentId* first_missing(const world::World& world, Entity entity,
                                 std::span<const ComponentId> required) {
    const auto found = std::ranges::find_if(
        required, [&](ComponentId component) { return !world.has(entity.slot, component); });
    return found != required.end() ? &*found : nullptr;
}

/// The path that nearly every command takes, so it tests a table's components only once.
bool all_good(const world::World& world, std::span<const Entity> handles,
              std::span<const ComponentId> required) {
    const bool live = world.all_live(handles);
    const auto is_in_all_tables = [&](ComponentId component) {
        return world.holders(component).size() == world.tables().size();
    };
    if (!live || std::ranges::all_of(required, is_in_all_tables)) {
        return live;
    }
    const bool by_table = std::ranges::none_of(
        required, [&](ComponentId component) { return world.sparse().find(component) != nullptr; });
    const world::Table* good_table = nullptr;
    for (const Entity handle : handles) {
        const auto* table = world.row_of(handle.slot).table;
        if (table != good_table && first_missing(world, handle, required) != nullptr) {
            return false;
        }
        good_table = by_table ? table : nullptr;
    }
    return true;
}

}  // namespace

Result<Targets> Targets::resolve(Context& context, const TargetSpec& spec) {
    Targets targets(context.world.memory());
    switch (spec.table != nullptr ? spec.type : wire::Target::NONE) {
        case wire::Target::HandleList: {
            const auto handles = view(static_cast<const wire::HandleList*>(spec.table)->handles());
            context.decoded_bytes.spend(handles.size_bytes());
            ECSD_TRY(targets.take_handles(context, spec, handles));
            break;
        }
        case wire::Target::Strings:
            ECSD_TRY(targets.take_names(context, spec));
            break;
        case wire::Target::SpawnRange:
            ECSD_TRY(targets.take_spawned(context, spec));
            break;
        case wire::Target::Filter:
            ECSD_TRY(targets.take_matches(context, spec));
            break;
        case wire::Target::NONE:
            return failure(ErrorCode::invalid_argument, "the command has no target");
        default:
            return failure(ErrorCode::unsupported_feature,
                           "target type {} is unknown to this server", static_cast<int>(spec.type));
    }
    return targets;
}

Result<void> Targets::take_handles(Context& context, const TargetSpec& spec,
                                   std::span<const Entity> handles) {
    context.work.spend(handles.size() * (1 + spec.required.size()));
    if (all_good(context.world, handles, spec.required)) {
        borrowed_ = handles;
        for (const Entity entity : if_few(handles)) {
            for (const auto component : spec.required) {
                __builtin_prefetch(context.world.cell(entity.slot, component));
            }
        }
        return {};
    }
    is_copy_ = true;
    copy_.reserve(handles.size());
    for (Entity entity : handles) {
        if (is_pending(entity)) {
            if (entity.slot >= context.spawned) {
                return failure(
                    ErrorCode::invalid_argument,
                    "a target is pending entity {}, but the request has spawned {} so far",
                    entity.slot, context.spawned);
            }
            entity = context.planned[entity.slot];
        }
        ECSD_TRY(take_one(context, spec, entity));
    }
    return {};
}

Result<void> Targets::take_names(Context& context, const TargetSpec& spec) {
    const auto names = read_strings(context, static_cast<const wire::Strings*>(spec.table));
    ECSD_TRY(names);
    if (names->size() > 0) {
        ECSD_TRY(check_names_right(context));
    }
    context.work.spend(names->size() * (1 + spec.required.size()));
    is_copy_ = true;
    for (std::size_t i = 0; i < names->size(); ++i) {
        if (const auto slot = context.world.names().find((*names)[i])) {
            ECSD_TRY(take_one(context, spec, context.world.entities().handle_at(*slot)));
        } else if (const Entity* gone = context.cascaded_names.find((*names)[i]);
                   gone != nullptr && spec.takes_cascaded && context.cascaded.contains(*gone)) {
            copy_.push_back(*gone);
        } else if (spec.skip) {
            skip(Entity{}, ErrorCode::unknown_name);
        } else {
            return find_named(context, (*names)[i]).error();
        }
    }
    return {};
}

Result<void> Targets::take_spawned(Context& context, const TargetSpec& spec) {
    const auto& range = *static_cast<const wire::SpawnRange*>(spec.table);
    if (std::size_t{range.first()} + range.count() > context.spawned) {
        return failure(ErrorCode::invalid_argument,
                       "the target is {} spawned entities from number {}, but the request has "
                       "spawned {} so far",
                       range.count(), range.first(), context.spawned);
    }
    return take_handles(context, spec, context.planned.subspan(range.first(), range.count()));
}

Result<void> Targets::take_matches(Context& context, const TargetSpec& spec) {
    const auto filter = read_filter(context, static_cast<const wire::Filter*>(spec.table));
    ECSD_TRY(filter);
    std::pmr::vector<Entity> matches(copy_.get_allocator());
    filter->for_each_run(context.work, [&](const world::Run& run) {
        if (const auto wanted = matches.size() + run.count; wanted > matches.capacity()) {
            // Doubling past the whole world would take memory that a full server lacks.
            matches.reserve(std::min(2 * wanted, context.world.entities().size()));
        }
        matches.resize(matches.size() + run.count);
        context.world.handles_of(run, std::span{matches}.last(run.count).data());
        return true;
    });
    ECSD_TRY(take_handles(context, spec, matches));
    if (!std::exchange(is_copy_, true)) {
        copy_ = std::move(matches);
    }
    return {};
}

Result<void> Targets::take_one(Context& context, const TargetSpec& spec, Entity entity) {
    if (spec.takes_cascaded && context.cascaded.contains(entity)) {
        copy_.push_back(entity);
        return {};
    }
    if (!context.world.entities().contains(entity)) {
        auto& bad = context.bad_handles;
        ++bad.count;
        if (!spec.skip) {
            return bad_handle_error(context, entity);
        }
        if (!bad.first_skipped) {
            bad.first_skipped = bad_handle_error(context, entity);
        }
        skip(entity, bad_handle_code(context.world, entity));
    } else if (const auto* missing = first_missing(context.world, entity, spec.required)) {
        if (!spec.skip) {
            return failure(ErrorCode::missing_component, "{} has no {}",
                           entity_label(context, entity), context.world.catalog()[*missing].name);
        }
        skip(entity, ErrorCode::missing_component);
    } else {
        copy_.push_back(entity);
    }
    return {};
}

void Targets::skip(Entity entity, ErrorCode code) {
    skipped_.emplace_back(wire::Handle{entity.slot, entity.generation},
                          static_cast<std::uint32_t>(named()), static_cast<wire::ErrorCode>(code));
}

void Targets::skip(std::span<const std::uint32_t> places, std::span<const ErrorCode> reasons) {
    if (places.empty()) {
        return;
    }
    std::pmr::vector<Entity> kept(copy_.get_allocator());
    std::vector<wire::Skip> more;
    std::size_t place = 0;
    for_each_index([&](std::size_t index) {
        const Entity entity = entities()[place];
        if (more.size() < places.size() && places[more.size()] == place) {
            const ErrorCode code = reasons[reasons.size() > 1 ? more.size() : 0];
            more.emplace_back(wire::Handle{entity.slot, entity.generation},
                              static_cast<std::uint32_t>(index),
                              static_cast<wire::ErrorCode>(code));
        } else {
            kept.push_back(entity);
        }
        ++place;
    });
    copy_ = std::move(kept);
    is_copy_ = true;
    skipped_.insert(skipped_.end(), more.begin(), more.end());
    std::ranges::sort(skipped_, {}, &wire::Skip::index);
}

std::vector<std::uint32_t> Targets::skipped_places() const {
    std::vector<std::uint32_t> places;
    places.reserve(skipped_.size());
    for (const auto& target : skipped_) {
        places.push_back(target.index());
    }
    return places;
}

void Targets::report_skipped(ReplyWriter& reply) const {
    constexpr std::size_t per_part = ReplyWriter::part_bytes / sizeof(wire::Skip);
    for (std::span rest{skipped_}; !rest.empty();) {
        const auto part = rest.first(std::min(rest.size(), per_part));
        auto& builder = reply.prepare(part.size_bytes()).builder();
        reply.add(0, wire::CreateSkipped(builder,
                                         builder.CreateVectorOfStructs(part.data(), part.size())));
        rest = rest.subspan(part.size());
    }
}

}  // namespace ecsd::commands
