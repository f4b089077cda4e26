#include "rehearsal.hpp"

#include <string_view>

#include <ecsd/flat_hash_map.hpp>

#include "description.hpp"
#include "failure.hpp"
#include "template_values.hpp"

namespace ecsd::cli {
namespace {

using DeclarationsByName = FlatHashMap<std::string_view, const Declaration*>;

Error refusal_at(const Declaration& declaration, const Error& error) {
    return failure(error.code, "{}: {}", declaration.place, error.message);
}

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

/// Copies the world, with the new recipe of each template that is declared again.
Result<void> copy_with_new_recipes(const Catalog& world, const DeclarationsByName& by_name,
                                   Catalog& copy) {
    for (const auto* original : world.all()) {
        auto component = *original;
        if (const auto* declared = by_name.find(component.name);
            declared != nullptr && component.recipe && (*declared)->component.recipe) {
            component.recipe = (*declared)->component.recipe;
        }
        ECSD_TRY(copy.adopt(std::move(component)));
    }
    copy.skip_to(world.id_bound());
    return {};
}

/// A template that is not declared here can break only through a base that is replaced.
Result<void> check_templates(const Rehearsal& rehearsal, const DeclarationsByName& by_name) {
    TemplateResolver resolver(rehearsal.catalog);
    const Declaration* replaced = nullptr;
    for (const auto& [component, outcome] : rehearsal.steps) {
        if (!component->recipe) {
            continue;
        }
        const auto* declaration = *by_name.find(component->name);
        replaced = outcome == Rehearsal::Outcome::replaced ? declaration : replaced;
        if (const auto values = resolver.values_of(*component); !values) {
            return refusal_at(*declaration, values.error());
        }
    }
    for (const auto* component : rehearsal.catalog.all()) {
        if (replaced != nullptr && component->recipe && !by_name.contains(component->name)) {
            if (const auto values = resolver.values_of(*component); !values) {
                return refusal_at(*replaced, values.error());
            }
        }
    }
    return {};
}

}  // namespace

Result<Rehearsal> rehearse(const Catalog& world, std::span<const Declaration> declarations) {
    const auto by_name = index_by_name(declarations);
    ECSD_TRY(by_name);
    Rehearsal rehearsal;
    ECSD_TRY(copy_with_new_recipes(world, *by_name, rehearsal.catalog));
    for (const auto& declaration : declarations) {
        if (*by_name->find(declaration.component.name) != &declaration) {
            continue;
        }
        const auto defined = rehearsal.catalog.define(declaration.component);
        if (!defined) {
            return refusal_at(declaration, defined.error());
        }
        const Component& component = *defined->component;
        using enum Rehearsal::Outcome;
        const auto outcome = defined->added                               ? added
                             : difference(world[component.id], component) ? replaced
                                                                          : unchanged;
        rehearsal.steps.push_back({&component, outcome});
    }
    ECSD_TRY(check_templates(rehearsal, *by_name));
    return rehearsal;
}

}  // namespace ecsd::cli
