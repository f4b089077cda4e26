#include "commands/actions/templates.hpp"

#include <algorithm>
#include <memory>

#include <ecsd/recipe.hpp>

#include "base/failure.hpp"
#include "canonical/value_rules.hpp"
#include "commands/actions/variable_values.hpp"
#include "records/extents.hpp"
#include "types/field.hpp"
#include "values/template_values.hpp"

namespace ecsd::commands {
namespace {

Result<void> normalise_initial(Context& context, const Component& component, InitialValue& value) {
    if (!component.is_variable()) {
        const auto field = follow_path(component, value.field);
        if (!field || !component.layout || field->size() != value.data.size()) {
            return {};
        }
        value.field = field->name;
        return ValueRules(*field).apply(value.data, {});
    }
    const world::Values given{
        .uniform = true,
        .data = value.data,
        .capacities = world::Numbers<std::uint32_t>::unless_zero(value.capacity)};
    ECSD_TRY(records::check_extents(component, given, 1));
    records::Scratch scratch(context.world.memory());
    const auto stored =
        normalise_variable(component, given, {}, scratch, context.limits, context.decoded_bytes);
    ECSD_TRY(stored);
    value.data = std::vector(stored->data.begin(), stored->data.end());
    return {};
}

}  // namespace

Result<void> normalise_templates(Context& context, std::span<Component> components) {
    FlatHashMap<std::string_view, const Component*> given;
    for (const Component& component : components) {
        given.try_emplace(component.name, &component);
    }
    for (Component& component : components) {
        if (!component.recipe) {
            continue;
        }
        Recipe recipe = *component.recipe;
        for (auto& member : recipe.members) {
            const auto* found = given.find(member.component);
            const auto* type =
                found != nullptr ? *found : context.sight.catalog().try_find(member.component);
            for (std::size_t i = 0; type != nullptr && i < member.values.size(); ++i) {
                if (const auto done = normalise_initial(context, *type, member.values[i]); !done) {
                    return failure(done.error().code, "{}.{}: {}", component.name, member.name,
                                   done.error().message);
                }
            }
        }
        component.recipe = std::make_shared<const Recipe>(std::move(recipe));
    }
    return {};
}

Result<void> check_templates(const Catalog& catalog, world::Budget& work) {
    TemplateResolver resolver(catalog);
    for (const Component* component : catalog.all()) {
        if (component->recipe) {
            ECSD_TRY(resolver.values_of(*component));
        }
    }
    work.spend(resolver.work());
    return {};
}

}  // namespace ecsd::commands
