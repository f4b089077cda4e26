#include "support/model/model_templates.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "support/model/model_components.hpp"
#include "support/model/model_write.hpp"

// Of the templates that write a field, one that another of them extends has no say. The rest must
// agree.

namespace ecsd::model {
namespace {

using Lineage = std::set<const Component*>;

/// A component's id, and the offset of a single number in its struct. Other kinds have one, at 0.
using Spot = std::pair<std::uint32_t, std::uint32_t>;

/// As it is written: a ring has not yet been cut to its length.
struct Say {
    Bytes bytes;
    std::uint32_t capacity = 0;

    friend bool operator==(const Say&, const Say&) = default;
};

const Component& named_in_recipe(const World& world, const std::string& name, bool is_template) {
    const auto* found = world.component(name);
    require(found != nullptr, ErrorCode::unknown_component);
    require((found->recipe != nullptr) == is_template);
    return *found;
}

/// A template and all that it extends. `path` holds those that led to it.
Lineage lineage_of(const World& world, const Component& recipe, Lineage path = {}) {
    require(recipe.recipe && path.insert(&recipe).second);
    Lineage all{&recipe};
    for (const auto& base : recipe.recipe->bases) {
        all.merge(lineage_of(world, named_in_recipe(world, base, true), path));
    }
    return all;
}

Write write_of(const Component& component, const InitialValue& initial) {
    const auto* data = reinterpret_cast<const std::uint8_t*>(initial.data.data());
    auto column =
        uniform(static_cast<std::uint32_t>(component.id), {data, data + initial.data.size()});
    column.field = initial.field;
    column.capacities.assign(initial.capacity == 0 ? 0 : 1, initial.capacity);
    Write write(component, column);
    write.fit(1, {});
    return write;
}

void add_says(const Component& component, const InitialValue& initial, std::map<Spot, Say>& says) {
    const auto write = write_of(component, initial);
    require(!write.overflows(0), ErrorCode::collection_full);
    if (component.is_variable()) {
        says[{write.id(), 0}] = {{write.value(0).begin(), write.value(0).end()}, initial.capacity};
        return;
    }
    for (const auto& leaf : leaves_of(write.field())) {
        const auto bytes = write.value(0).subspan(leaf.offset, leaf.size());
        says[{write.id(), write.field().offset + leaf.offset}] = {{bytes.begin(), bytes.end()}};
    }
}

/// Gives `row` the template's own members, with nothing written.
std::map<Spot, Say> own_says(const World& world, const Component& recipe, Row& row) {
    std::map<Spot, Say> says;
    for (const auto& member : recipe.recipe->members) {
        const auto& component = named_in_recipe(world, member.component, false);
        write_of(component, {.data = std::vector<std::byte>(component.size())}).apply(row, 0);
        for (const auto& initial : member.values) {
            add_says(component, initial, says);
        }
    }
    return says;
}

Say agreed(const World& world, std::map<const Component*, Say> says) {
    for (const auto& [giver, say] : std::map(says)) {
        for (const auto* base : lineage_of(world, *giver)) {
            if (base != giver) {
                says.erase(base);
            }
        }
    }
    for (const auto& [giver, say] : says) {
        require(say == says.begin()->second, ErrorCode::definition_conflict);
    }
    return says.begin()->second;
}

}  // namespace

Recipe stored_recipe(const World& world, Recipe recipe) {
    for (auto& member : recipe.members) {
        const auto* component = world.component(member.component);
        for (std::size_t i = 0; component != nullptr && i < member.values.size(); ++i) {
            const auto write = write_of(*component, member.values[i]);
            const auto bytes = std::as_bytes(write.value(0));
            member.values[i].data.assign(bytes.begin(), bytes.end());
        }
    }
    return recipe;
}

Row row_from_template(const World& world, const Component& recipe) {
    Row row;
    std::map<Spot, std::map<const Component*, Say>> says;
    for (const auto* giver : lineage_of(world, recipe)) {
        for (auto& [spot, say] : own_says(world, *giver, row)) {
            says[spot][giver] = std::move(say);
        }
    }
    for (const auto& [spot, givers] : says) {
        const auto [id, offset] = spot;
        const auto say = agreed(world, givers);
        const auto bytes = std::as_bytes(std::span{say.bytes});
        if (world.components[id].is_variable()) {
            write_of(world.components[id], {"", {bytes.begin(), bytes.end()}, say.capacity})
                .apply(row, 0);
        } else {
            std::ranges::copy(say.bytes, row.values[id].begin() + offset);
        }
    }
    return row;
}

std::set<ErrorCode> faults_of_templates(const World& world) {
    std::set<ErrorCode> faults;
    for (const auto& component : world.components) {
        try {
            if (component.recipe) {
                row_from_template(world, component);
            }
        } catch (const Exception& refusal) {
            faults.insert(refusal.error().code);
        }
    }
    return faults;
}

}  // namespace ecsd::model
