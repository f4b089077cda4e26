#include "support/model/random/choices.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "support/model/random/composer.hpp"

namespace ecsd::model {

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

std::uint32_t Choices::component_id() {
    const auto count = static_cast<std::uint32_t>(components.size());
    // The first few are the most common, so that some tables grow large.
    const auto id = random.below(std::min(count, random.pick(std::array{4U, 8U, count, count})));
    return components[id].recipe ? component_id() : id;
}

Ref Choices::ref() {
    const auto count = static_cast<std::uint32_t>(components.size());
    if (blunder()) {
        return random.pick(std::array{Ref{count}, Ref{0, 2}, Ref{count - 1}});
    }
    const auto id = component_id();
    return {id, components[id].revision};
}

Refs Choices::refs(std::size_t most) {
    Refs list(random.below(most + 1));
    for (auto& item : list) {
        item = ref();
    }
    return list;
}

std::optional<std::uint32_t> Choices::ruled_id() {
    std::vector<std::uint32_t> ids;
    for (std::uint32_t id = 0; id < components.size(); ++id) {
        ids.insert(ids.end(), components[id].name.starts_with("rule.") ? 1 : 0, id);
    }
    return ids.empty() ? std::nullopt : std::optional{random.pick(ids)};
}

Entity Choices::owner_of(std::uint32_t id) {
    const Entity start = live_entity();
    for (auto at = world.entities.find(start); at != world.entities.end(); ++at) {
        if (at->second.values.contains(id)) {
            return at->first;
        }
    }
    return start;
}

Filter Choices::filter() {
    Filter result{refs(random.one_in(4) ? 2 : 1), refs(random.one_in(2) ? 1 : 0)};
    if (random.one_in(2)) {
        Composer composer(*this);
        result.meaning = std::make_shared<const Expression>(composer.test(random.below(4)));
        result.condition = result.meaning->text;
        result.parameters = composer.parameters;
    }
    return result;
}

Update Choices::update_of(Target target, std::size_t count) {
    const bool is_listed = !std::holds_alternative<Filter>(target);
    Update update = Composer(*this).assignments(is_listed ? std::optional{count} : std::nullopt);
    update.target = std::move(target);
    return update;
}

Terms Choices::order() {
    return Composer(*this).order();
}

Aggregate Choices::aggregate() {
    return {filter(), Composer(*this).keys(), Composer(*this).aggregates(), random.one_in(4)};
}

}  // namespace ecsd::model
