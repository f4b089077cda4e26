#include <algorithm>
#include <vector>

#include <ecsd/recipe.hpp>

#include "actions.hpp"
#include "description.hpp"
#include "description_codec.hpp"
#include "failure.hpp"
#include "references.hpp"
#include "templates.hpp"

namespace ecsd::commands {

void write_descriptions(ReplyWriter& reply, std::span<const Component* const> components,
                        std::uint64_t count) {
    do {
        std::size_t taken = 0;
        std::size_t bytes = 0;
        for (; taken < components.size() && bytes < ReplyWriter::part_bytes; ++taken) {
            bytes += description_bytes(*components[taken]);
        }
        auto& builder = reply.prepare(bytes).builder();
        std::vector<flatbuffers::Offset<wire::Component>> tables;
        for (const auto* component : components.first(taken)) {
            tables.push_back(encode_description(builder, *component));
        }
        reply.add(std::exchange(count, 0), wire::CreateDescriptionsDirect(builder, &tables));
        components = components.subspan(taken);
    } while (!components.empty());
}

Result<void> run(Context& context, const wire::Define& command) {
    std::vector<Component> given;
    for (const auto* table : elements(command.components())) {
        auto component = decode_description(*table);
        ECSD_TRY(component);
        context.decoded_bytes.spend(description_bytes(*component));
        given.push_back(std::move(*component));
    }
    ECSD_TRY(normalise_templates(context, given));
    const Catalog& catalog = context.world.catalog();
    std::uint64_t changed = 0;
    for (Component& component : given) {
        const auto* old = catalog.try_find(component.name);
        if (old != nullptr && old->name == component.name && old->recipe && component.recipe &&
            *old->recipe != *component.recipe) {
            world::Redefinition change{old->id, *old};
            change.to->recipe = component.recipe;
            ECSD_TRY(context.transaction.redefine({&change, 1}, catalog.id_bound()));
            context.record.redefine({&change, 1}, catalog.id_bound());
            ++changed;
            continue;
        }
        const auto definition = context.transaction.define(component);
        ECSD_TRY(definition);
        if (definition->added) {
            context.record.define(*definition->component);
            ++changed;
        }
    }
    if (std::ranges::any_of(
            given, [](const Component& component) { return component.recipe != nullptr; })) {
        ECSD_TRY(check_templates(context));
    }
    std::vector<const Component*> components;
    for (const Component& component : given) {
        components.push_back(catalog.try_find(component.name));
    }
    write_descriptions(context.reply, components, changed);
    return {};
}

Result<void> run(Context& context, const wire::Describe& command) {
    const auto names = read_strings(context, command.names());
    ECSD_TRY(names);
    const Catalog& catalog = context.world.catalog();
    std::vector<const Component*> components;
    for (std::size_t i = 0; i < names->size(); ++i) {
        const auto component = catalog.find((*names)[i]);
        ECSD_TRY(component);
        components.push_back(*component);
    }
    if (names->size() == 0) {
        components = catalog.all();
    }
    write_descriptions(context.reply, components, components.size());
    return {};
}

}  // namespace ecsd::commands
