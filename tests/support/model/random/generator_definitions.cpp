#include <algorithm>
#include <set>
#include <utility>

#include "support/model/model_components.hpp"
#include "support/model/random/generator.hpp"

namespace ecsd::model {
namespace {

constexpr int template_names = 6;

std::string template_name(int number) {
    return "kit.T" + std::to_string(number);
}

}  // namespace

bool Generator::introduce(Component component) {
    if (std::ranges::count(components, component.name, &Component::name) > 0) {
        return false;
    }
    component.revision = 1;
    components.push_back(std::move(component));
    return true;
}

Define Generator::first_define() {
    const auto& fixed = sample_components();
    Define command{{fixed.begin(), fixed.begin() + 4}};
    for (int left = 7; left > 0; --left) {
        command.components.push_back(random.pick(variable_samples()));
    }
    for (const auto& component : ruled_samples()) {
        command.components.insert(command.components.end(), random.one_in(3) ? 1 : 0, component);
    }
    for (const auto& component : command.components) {
        introduce(component);
    }
    return command;
}

Define Generator::define() {
    Define command;
    for (int left = 1 + random.below(4); left > 0; --left) {
        Component component = random.pick(random.one_in(8)   ? ruled_samples()
                                          : random.one_in(2) ? sample_components()
                                                             : variable_samples());
        if (!introduce(component) && random.one_in(16)) {
            if (component.capacity > 0 && random.one_in(2)) {
                ++component.capacity;
            } else {
                component.sparse = !component.sparse;
            }
        }
        command.components.push_back(std::move(component));
    }
    return command;
}

Refs Generator::templates() const {
    Refs found;
    for (std::uint32_t id = 0; id < components.size(); ++id) {
        if (components[id].recipe) {
            found.emplace_back(id, components[id].revision);
        }
    }
    return found;
}

// Bases mostly have lower numbers, so that circles are rare. They may come later in the command.
Define Generator::define_templates() {
    std::set<int> chosen;
    for (int left = 1 + random.below(3); left > 0; --left) {
        chosen.insert(random.below(template_names));
    }
    Define command;
    for (auto number = chosen.rbegin(); number != chosen.rend(); ++number) {
        Recipe recipe;
        for (int base = 0; base < template_names; ++base) {
            const bool exists =
                chosen.contains(base) || world.component(template_name(base)) != nullptr;
            if (exists ? random.one_in(base < *number ? 2 : 50) : blunder()) {
                recipe.bases.push_back(template_name(base));
            }
        }
        std::set<std::uint32_t> ids;
        for (int left = random.below(4); left > 0; --left) {
            ids.insert(ref().id % static_cast<std::uint32_t>(components.size()));
        }
        for (const auto id : ids) {
            recipe.members.push_back(member(id));
        }
        const auto* known = world.component(template_name(*number));
        command.components.push_back(known != nullptr && random.one_in(6)
                                         ? entity_template(known->name, *known->recipe)
                                         : entity_template(template_name(*number), recipe));
        introduce(command.components.back());
    }
    return command;
}

TemplateMember Generator::member(std::uint32_t id) {
    const Component& component = components[id];
    TemplateMember result{"m" + std::to_string(id), component.name};
    // A template cannot hold a pending handle.
    Choices plain(random, world, 0);
    plain.components = components;
    const int most = component.layout ? 2 : component.is_variable() ? 1 : 0;
    for (int left = random.below(most + 1); left > 0; --left) {
        InitialValue initial;
        Bytes data;
        if (component.layout) {
            const Field part = random.one_in(4) ? Field{.type = FieldType::structure,
                                                        .structure = component.layout}
                                                : random.pick(parts_of(component));
            initial.field = part.name;
            data = plain.values(part, 1);
        } else {
            data = plain.variable_value(component);
            initial.capacity = component.is(CollectionKind::array_ring) ? random.below(6U) : 0;
        }
        const auto bytes = std::as_bytes(std::span{data});
        initial.data.assign(bytes.begin(), bytes.end());
        result.values.push_back(std::move(initial));
    }
    return result;
}

}  // namespace ecsd::model
