#include "commands/rights/schema_permission.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <ecsd/recipe.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "commands/rights/permission.hpp"
#include "types/rules.hpp"

namespace ecsd::commands {
namespace {

using GivenByName = std::map<std::string_view, const Component*>;

GivenByName by_name(std::span<const Component> given) {
    GivenByName all;
    for (const Component& component : given) {
        all.emplace(component.name, &component);
    }
    return all;
}

const Component* with_full_name(const Catalog& catalog, std::string_view name) {
    const Component* found = catalog.try_find(name);
    return found != nullptr && found->name == name ? found : nullptr;
}

Error cannot_define(const Context& context, std::string_view name) {
    return failure(ErrorCode::access_denied,
                   "the token {} may not write {}, so it may not define or change it",
                   in_quotes(context.rights.token), printable(name));
}

/// Whether the token could write a component of this name, if that were defined now.
bool could_write(const Context& context, const std::string& name) {
    const Catalog& catalog = context.world.catalog();
    if (const Component* existing = with_full_name(catalog, name)) {
        return context.sight.writes(existing->id);
    }
    const std::string short_name(without_namespace(name));
    const Component* holder = catalog.try_find(short_name);
    const bool is_taken = holder != nullptr && holder->short_name == short_name;
    return context.rights.writes({.name = name, .short_name = is_taken ? "" : short_name});
}

/// Without the right to despawn, these would be ways to despawn others' entities, or to stop that.
Result<void> check_new_relations(const Context& context, const Component* from,
                                 const Component& to) {
    const auto rules = rules_of(to);
    ECSD_TRY(rules);
    for (const Rule& rule : rules->fields) {
        const auto is_same = [&](const Rule& old) {
            return old.policy == rule.policy && old.field.name == rule.field.name;
        };
        if ((rule.policy == Policy::despawn || rule.policy == Policy::refuse) &&
            (from == nullptr ||
             std::ranges::none_of(context.world.catalog().rules(from->id).fields, is_same))) {
            ECSD_TRY(check_right(
                context, access::Right::despawn,
                fmt::format("a new relation with the policy {}", to_string(*rule.policy))));
        }
    }
    return {};
}

Result<void> check_contents(const Context& context, const Component* from, const Component& to) {
    if (!to.recipe) {
        return check_new_relations(context, from, to);
    }
    for (const TemplateMember& member : to.recipe->members) {
        if (!could_write(context, member.component)) {
            return failure(ErrorCode::access_denied,
                           "the token {} may not write {}, so it may not put it in a template",
                           in_quotes(context.rights.token), printable(member.component));
        }
    }
    return {};
}

}  // namespace

Error involves_hidden(const Context& context) {
    return failure(ErrorCode::access_denied,
                   "the change involves a component or a template that the token {} may not read",
                   in_quotes(context.rights.token));
}

Result<void> check_given(const Context& context, std::span<const Component> given) {
    if (!context.sight.hides_components()) {
        return {};
    }
    const Catalog& visible = context.sight.catalog();
    const auto names = by_name(given);
    const auto check_part = [&](const std::string& name) -> Result<void> {
        if (names.contains(name) || with_full_name(visible, name) != nullptr) {
            return {};
        }
        return failure(ErrorCode::unknown_component, "there is no component or template {}.",
                       in_quotes(name));
    };
    for (const Component& component : given) {
        const auto short_name = std::string(without_namespace(component.name));
        // A rename may bring its short name along, so the plan has the last word on that.
        const bool may_be_own =
            with_full_name(context.world.catalog(), component.name) == nullptr &&
            context.rights.writes({.name = component.name, .short_name = short_name});
        if (!may_be_own && with_full_name(visible, component.name) == nullptr) {
            return cannot_define(context, component.name);
        }
        if (!component.recipe) {
            continue;
        }
        for (const std::string& base : component.recipe->bases) {
            ECSD_TRY(check_part(base));
        }
        for (const TemplateMember& member : component.recipe->members) {
            ECSD_TRY(check_part(member.component));
        }
    }
    return {};
}

Result<void> check_planned(const Context& context, const MigrationPlan& plan,
                           std::span<const Component> given) {
    if (context.rights.write.all && context.rights.may.has(access::Right::despawn)) {
        return {};
    }
    const auto names = by_name(given);
    for (const auto& [from, to, conversion] : plan.steps) {
        if (!context.sight.reads(from->id)) {
            return involves_hidden(context);
        }
        if (from->recipe && to && !names.contains(to->name)) {
            continue;
        }
        if (!context.sight.writes(from->id)) {
            return cannot_define(context, from->name);
        }
        if (to && !context.rights.writes(*to)) {
            return cannot_define(context, to->name);
        }
        ECSD_TRY(to ? check_contents(context, from, *to) : Result<void>{});
    }
    // Of several with one short name, only the first gets it.
    std::set<std::string_view> short_names;
    for (const auto& step : plan.steps) {
        short_names.insert(step.to ? std::string_view{step.to->short_name} : std::string_view{});
    }
    for (const auto place : plan.added) {
        const std::string& name = given[place].name;
        if (short_names.insert(without_namespace(name)).second
                ? !could_write(context, name)
                : !context.rights.writes({.name = name})) {
            return cannot_define(context, name);
        }
        ECSD_TRY(check_contents(context, nullptr, given[place]));
    }
    return {};
}

}  // namespace ecsd::commands
