#include "commands/actions/references.hpp"

#include <algorithm>
#include <vector>

#include <ecsd/invariant.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "commands/rights/permission.hpp"

namespace ecsd::commands {
namespace {

/// A near name is looked for among this many, and only for a name as short as people type.
constexpr std::size_t max_suggestion_candidates = 1000;
constexpr std::size_t max_suggested_name_bytes = 64;

std::string how_it_went(const Context& context, Entity entity) {
    const auto removal = context.removals.find(entity);
    if (!removal) {
        return context.transaction.has_despawned(entity) ? "despawned earlier in this request; "
                                                         : "";
    }
    const auto sequence = number(removal->sequence);
    const access::RightSet may = context.rights.may;
    const auto who = may.has(access::Right::log) || may.has(access::Right::history)
                         ? in_quotes(removal->client)
                         : "a client";
    switch (removal->cause) {
        case world::DespawnCause::request:
        case world::DespawnCause::cascade:
            // A cascade shows that the entity had a relation.
            if (context.sight.hides_components()) {
                return fmt::format("despawned at sequence {}; ", sequence);
            }
            return removal->cause == world::DespawnCause::request
                       ? fmt::format("despawned by {} at sequence {}; ", who, sequence)
                       : fmt::format("despawned in a cascade that {} began at sequence {}; ", who,
                                     sequence);
        case world::DespawnCause::expiry:
            return fmt::format("expired at sequence {}; ", sequence);
    }
    broken_invariant("a despawn has a known cause");
}

Result<const Component*> find_definition(const Context& context, const wire::ComponentRef* ref) {
    const Catalog& catalog = context.world.catalog();
    if (ref == nullptr) {
        return failure(ErrorCode::invalid_argument, "the command names no component");
    }
    // The same answer, whether it is hidden, has been migrated or never was.
    if (!context.sight.reads(ComponentId{ref->id()})) {
        return failure(
            ErrorCode::schema_changed,
            "the token {} may read no component with id {}; fetch the descriptions again",
            in_quotes(context.rights.token), ref->id());
    }
    if (ref->id() >= catalog.id_bound()) {
        return failure(ErrorCode::unknown_component, "there is no component with id {}", ref->id());
    }
    if (!catalog.contains(ComponentId{ref->id()})) {
        return failure(ErrorCode::schema_changed,
                       "the component with id {} has been migrated or undefined; fetch its "
                       "description again",
                       ref->id());
    }
    const Component& component = catalog[ComponentId{ref->id()}];
    if (ref->revision() != component.revision) {
        return failure(ErrorCode::schema_changed,
                       "{} is at revision {}, not {}; fetch its description again", component.name,
                       component.revision, ref->revision());
    }
    return &component;
}

}  // namespace

Result<const Component*> find_component(const Context& context, const wire::ComponentRef* ref,
                                        Use use) {
    auto found = find_definition(context, ref);
    if (found && (*found)->kind == ComponentKind::entity_template) {
        return failure(ErrorCode::invalid_argument,
                       "{} is a template, not a component; give it as the template of a spawn",
                       (*found)->name);
    }
    if (found && use == Use::write) {
        ECSD_TRY(check_writable(context, **found));
    }
    return found;
}

Result<const Component*> find_collection(const Context& context, const wire::ComponentRef* ref,
                                         Use use) {
    auto found = find_component(context, ref, use);
    if (found && (*found)->kind != ComponentKind::collection) {
        return failure(ErrorCode::invalid_argument, "{} is not a collection", (*found)->name);
    }
    return found;
}

Result<const Component*> find_template(const Context& context, const wire::ComponentRef* ref) {
    auto found = find_definition(context, ref);
    if (found && (*found)->kind != ComponentKind::entity_template) {
        return failure(ErrorCode::invalid_argument, "{} is a component, not a template",
                       (*found)->name);
    }
    return found;
}

Result<StringsView> read_names(Context& context, const wire::Strings* strings, std::size_t count) {
    auto names = read_strings(context, strings);
    if (names && names->size() != count) {
        return failure(ErrorCode::invalid_argument, "there are {} names for {} entities",
                       names->size(), count);
    }
    return names;
}

Result<void> check_one_or_each(std::size_t given, std::size_t entities, std::string_view what) {
    if (given != 1 && given != entities) {
        return failure(ErrorCode::invalid_argument,
                       "there are {} {} for {} entities; give one for each, or one for all", given,
                       what, entities);
    }
    return {};
}

Error per_entity_for_filter(std::string_view what) {
    return failure(ErrorCode::invalid_argument,
                   "a filter's matches come in no promised order, so they cannot take {}", what);
}

Result<records::ComponentList> find_components(Context& context, const ComponentRefs* refs,
                                               Use use) {
    context.decoded_bytes.spend(elements(refs).size() * sizeof(wire::ComponentRef));
    records::ComponentList components;
    for (const auto* ref : elements(refs)) {
        const auto component = find_component(context, ref, use);
        ECSD_TRY(component);
        components.push_back((*component)->id);
    }
    return components;
}

Result<Entity> find_named(const Context& context, std::string_view name) {
    ECSD_TRY(check_names_right(context));
    const auto& names = context.world.names();
    if (const auto slot = names.find(name)) {
        return context.world.entities().handle_at(*slot);
    }
    std::vector<std::string_view> candidates;
    if (name.size() <= max_suggested_name_bytes) {
        for (const auto slot :
             names.slots().first(std::min(names.size(), max_suggestion_candidates))) {
            candidates.push_back(names.of(slot));
        }
    }
    return failure(ErrorCode::unknown_name, "no entity is named {}.{}", in_quotes(name),
                   suggestion(name, candidates));
}

Result<StringsView> read_strings(Context& context, const wire::Strings* strings) {
    auto view = StringsView::of(strings);
    if (view) {
        context.decoded_bytes.spend(view->bytes());
    }
    return view;
}

ErrorCode bad_handle_code(const world::World& world, Entity entity) {
    if (!entity) {
        return ErrorCode::null_handle;
    }
    const bool was_issued =
        entity.generation % 2 == 1 && entity.generation < world.entities().generation(entity.slot);
    return was_issued ? ErrorCode::stale_handle : ErrorCode::unissued_handle;
}

Error bad_handle_error(const Context& context, Entity entity) {
    const auto code = bad_handle_code(context.world, entity);
    const auto current = context.world.entities().generation(entity.slot);
    if (code == ErrorCode::null_handle) {
        return failure(code, "null handle: 0v0 is never an entity");
    }
    if (code == ErrorCode::stale_handle) {
        return failure(code, "stale handle {}: {}slot {} is now at generation {}",
                       to_string(entity), how_it_went(context, entity), entity.slot, current);
    }
    std::string why = fmt::format("slot {} is only at generation {}", entity.slot, current);
    if (entity.generation % 2 == 0) {
        why = "an entity's generation is always odd";
    } else if (current == 0) {
        why = fmt::format("slot {} has never been used", entity.slot);
    }
    return failure(code, "handle {} was never issued: {}", to_string(entity), why);
}

std::string entity_label(const Context& context, Entity entity) {
    return context.rights.may.has(access::Right::names) ? label_with_name(context.world, entity)
                                                        : to_string(entity);
}

std::string label_with_name(const world::World& world, Entity entity) {
    const auto name = world.names().of(entity.slot);
    return name.empty() ? to_string(entity)
                        : fmt::format("{} ({})", to_string(entity), in_quotes(name));
}

}  // namespace ecsd::commands
