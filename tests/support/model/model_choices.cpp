#include "model_choices.hpp"

#include <array>
#include <limits>

#include "field.hpp"
#include "model_components.hpp"

namespace ecsd::model {
namespace {

template <class T>
T number(test::Random& random) {
    using Limits = std::numeric_limits<T>;
    if (!random.one_in(4)) {
        return static_cast<T>(random.below(8) - 2);
    }
    if constexpr (std::is_floating_point_v<T>) {
        return random.pick(std::array<T, 6>{T(0.1), T(2.5), T(-0.0), Limits::infinity(),
                                            -Limits::infinity(), Limits::quiet_NaN()});
    }
    return random.pick(std::array<T, 3>{Limits::lowest(), Limits::max(), T(Limits::max() - 1)});
}

}  // namespace

Entity Choices::live_entity() {
    if (world.entities.empty()) {
        return {};
    }
    const auto slot = random.below(world.entities.rbegin()->first.slot + 1);
    return world.entities.lower_bound({slot, 0})->first;
}

Entity Choices::bad_entity() {
    Entity stale;
    if (!world.gone.empty()) {
        stale = *world.gone.lower_bound({random.below(world.gone.rbegin()->slot + 1), 0});
    }
    switch (random.below(6)) {
        case 0:
            return {};
        case 1:
            return {stale.slot, stale.generation + (stale ? 1 : 2)};
        case 2:
            return {live_entity().slot, 1'000'000'001};
        case 3:
            return {UINT32_MAX - random.below(2U), 1};
        default:
            return stale;
    }
}

std::string Choices::any_name() {
    const std::string stem = random.pick(std::array{"hero", "héros ", "a rather longer name "});
    return stem + std::to_string(random.below(40));
}

std::string Choices::used_name() {
    return world.names.empty() || blunder() ? any_name() : random.pick(world.names).first;
}

Ref Choices::ref() {
    const auto count = static_cast<std::uint32_t>(components.size());
    if (blunder()) {
        return random.one_in(2) ? Ref{count} : Ref{0, 2};
    }
    // The first few are the most common, so that some tables grow large.
    return random.below(random.one_in(2) ? count : std::min(count, 4U));
}

Refs Choices::refs(std::size_t most) {
    Refs list(random.below(most + 1));
    for (auto& item : list) {
        item = ref();
    }
    return list;
}

Column Choices::column(std::size_t count, bool must_be_uniform) {
    Column result{.component = ref()};
    result.uniform = (must_be_uniform && !blunder()) || random.one_in(4);
    const Component& component = components[result.component.id % components.size()];
    Field field{.type = FieldType::structure, .structure = component.layout};
    if (component.layout && random.one_in(4)) {
        field = random.pick(parts_of(component));
        result.field = blunder() ? "missing" : field.name;
    }
    // What no leaf overwrites is padding.
    result.data.assign((result.uniform ? 1 : count) * field.size(), 0xA5);
    const auto leaves = leaves_of(field);
    for (std::size_t at = 0; at < result.data.size(); at += field.size()) {
        for (const auto& leaf : leaves) {
            fill(leaf, &result.data[at + leaf.offset]);
        }
    }
    for (const auto& leaf : leaves) {
        if (result.data.empty() || !blunder()) {
            continue;
        }
        if (leaf.type == FieldType::handle) {
            store(&result.data[leaf.offset], pending_entity(planned_));
        } else {
            result.data[leaf.offset] = 100;  // No enum has this value.
        }
    }
    if (blunder()) {
        result.data.push_back(0);
    }
    return result;
}

void Choices::fill(const Field& leaf, std::uint8_t* bytes) {
    if (leaf.type == FieldType::handle) {
        const bool pending = planned_ > 0 && random.one_in(3);
        store(bytes, pending            ? pending_entity(random.below(planned_))
                     : random.one_in(3) ? bad_entity()
                                        : live_entity());
    } else if (leaf.enumeration) {
        auto chosen = random.one_in(5) ? 0 : random.pick(leaf.enumeration->values).value;
        if (leaf.enumeration->bit_flags) {
            chosen |= random.pick(leaf.enumeration->values).value;
        }
        std::memcpy(bytes, &chosen, leaf.size());
    } else if (leaf.type == FieldType::boolean) {
        *bytes = random.pick(std::array<std::uint8_t, 4>{0, 0, 1, 200});
    } else {
        visit_number(leaf.type, [&]<class T>(T) { store(bytes, number<T>(random)); });
    }
}

Filter Choices::filter() {
    Filter result{refs(random.one_in(4) ? 2 : 1), refs(random.one_in(2) ? 1 : 0)};
    if (random.one_in(2)) {
        result.meaning = std::make_shared<const Where>(
            where(random.below(4), Where::Kind::any, result.condition));
    }
    return result;
}

}  // namespace ecsd::model
