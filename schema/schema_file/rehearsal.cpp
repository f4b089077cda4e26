#include "schema_file/rehearsal.hpp"

#include <algorithm>
#include <string_view>

#include <ecsd/flat_hash_map.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "migration/kept_attributes.hpp"
#include "migration/migration_plan.hpp"
#include "types/description.hpp"
#include "values/template_values.hpp"

namespace ecsd::cli {
namespace {

using DeclarationsByName = FlatHashMap<std::string_view, const Declaration*>;

/// The first declaration of each name. Files may repeat one another, but not disagree.
Result<DeclarationsByName> index_by_name(std::span<const Declaration> declarations) {
    DeclarationsByName by_name;
    for (const auto& declaration : declarations) {
        auto& first = by_name[declaration.component.name];
        if (first == nullptr) {
            first = &declaration;
        } else if (const auto how = difference(first->component, declaration.component)) {
            return failure(ErrorCode::definition_conflict,
                           "{}: {} is already defined differently, at {}: {}", declaration.place,
                           first->component.name, first->place, *how);
        }
    }
    return by_name;
}

/// At the first declaration that the message names, alone or at the start of a path.
Error located(const Error& error, const DeclarationsByName& by_name) {
    for (std::string_view rest = error.message; !rest.empty();) {
        auto word = rest.substr(0, rest.find_first_of(" ,;:[]"));
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        for (; !word.empty(); word = namespace_of(word)) {
            if (const auto* declaration = by_name.find(word)) {
                return at_place((*declaration)->place, error);
            }
        }
    }
    return error;
}

void note_changed(const MigrationPlan& plan, Rehearsal& rehearsal) {
    using enum Rehearsal::Outcome;
    FlatHashMap<std::string_view, Rehearsal::Outcome> outcomes;
    for (const auto& step : plan.steps) {
        outcomes[step.to->name] = step.disturbs()   ? migrated
                                  : step.to->recipe ? replaced
                                                    : extended;
    }
    for (auto& step : rehearsal.steps) {
        if (const auto* outcome = outcomes.find(step.component->name)) {
            step.outcome = *outcome;
        }
    }
}

/// A template that is not declared here can break only through something that changes.
Result<void> check_templates(const Rehearsal& rehearsal, const DeclarationsByName& by_name) {
    TemplateResolver resolver(rehearsal.catalog);
    const Declaration* changed = nullptr;
    for (const auto& [component, outcome] : rehearsal.steps) {
        using enum Rehearsal::Outcome;
        const auto* declaration = *by_name.find(component->name);
        changed = outcome == replaced || outcome == migrated ? declaration : changed;
        if (!component->recipe) {
            continue;
        }
        if (const auto values = resolver.values_of(*component); !values) {
            return at_place(declaration->place, values.error());
        }
    }
    for (const auto* component : rehearsal.catalog.all()) {
        if (changed != nullptr && component->recipe && !by_name.contains(component->name)) {
            if (const auto values = resolver.values_of(*component); !values) {
                return at_place(changed->place, values.error());
            }
        }
    }
    return {};
}

}  // namespace

Result<Rehearsal> rehearse(const Catalog& world, std::span<const Declaration> declarations,
                           MayConvert may_convert) {
    const auto by_name = index_by_name(declarations);
    ECSD_TRY(by_name);
    Rehearsal rehearsal;
    for (const auto& declaration : declarations) {
        if (*by_name->find(declaration.component.name) == &declaration) {
            rehearsal.components.push_back(declaration.component);
        }
    }
    if (const auto kept = keep_attributes(world, rehearsal.components); !kept) {
        return located(kept.error(), *by_name);
    }
    const auto plan = MigrationPlan::make(world, rehearsal.components, {});
    if (!plan) {
        return located(plan.error(), *by_name);
    }
    if (const auto quiet = plan->check_undisturbing(); !quiet && may_convert == MayConvert::no) {
        return located(quiet.error(), *by_name);
    }
    auto catalog = plan->applied_to(world);
    if (!catalog) {
        return located(catalog.error(), *by_name);
    }
    rehearsal.catalog = *std::move(catalog);
    for (const auto& component : rehearsal.components) {
        const auto defined = rehearsal.catalog.define(component);
        if (!defined) {
            return at_place((*by_name->find(component.name))->place, defined.error());
        }
        using enum Rehearsal::Outcome;
        rehearsal.steps.push_back({defined->component, defined->added ? added : unchanged});
    }
    note_changed(*plan, rehearsal);
    ECSD_TRY(check_templates(rehearsal, *by_name));
    return rehearsal;
}

}  // namespace ecsd::cli
