#include "characters.hpp"

#include <algorithm>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include "mover_system.hpp"
#include "schema_file/schema_reader.hpp"

namespace trails {
namespace {

/// An empty trail. An array ring gets its length here; a fixed kind has its own from the schema.
ecsd::Column empty_trail(const ecsd::Component& trail, std::uint32_t length) {
    auto empty = ecsd::Column::elements(trail.name, std::span<const game::Position>{});
    if (trail.is(ecsd::CollectionKind::array_ring)) {
        return std::move(empty).with_capacities(length);
    }
    if (trail.capacity != 0 && length > trail.capacity) {
        throw std::runtime_error(trail.name + " has a fixed capacity of " +
                                 std::to_string(trail.capacity) +
                                 " points. Choose a shorter --length, or another --kind.");
    }
    return empty;
}

}  // namespace

void define_schema(ecsd::Client& world) {
    std::vector<ecsd::Component> components{{.name = "trails.TrailsExample"}};
    const auto known = world.describe().value();
    if (std::ranges::count(known, "game.Character", &ecsd::Component::name) == 0) {
        // This is what `ecsctl define samples/trails.fbs` does.
        const std::string text =
#include "trails_schema.inc"
            ;
        for (const auto& declaration : ecsd::cli::parse_schema("trails.fbs", text).value()) {
            components.push_back(declaration.component);
        }
    }
    world.define(components).value();
}

ecsd::Entity spawn_characters(ecsd::Client& world, std::span<const Kind> kinds, std::uint32_t count,
                              std::uint32_t length, bool same_paths, const Noise& noise) {
    // Not a whole number, so that characters do not all cross the noise's grid lines at once.
    constexpr float spacing = std::numbers::phi_v<float>;
    auto batch = world.batch();
    batch.despawn(ecsd::Filter{.with = {ecsd::type<TrailsExample>}});
    std::uint32_t first_path = 0;
    for (const Kind& kind : kinds) {
        std::vector<game::NoiseOffset> offsets;
        std::vector<game::Position> positions;
        std::vector<game::LastSample> samples;
        for (std::uint32_t i = 0; i < count; ++i) {
            offsets.emplace_back(static_cast<float>(first_path + i) * spacing);
            positions.push_back(position_at(noise, offsets.back(), 0));
            samples.emplace_back(positions.back());
        }
        first_path += same_paths ? 0 : count;
        const auto trail = empty_trail(world.describe(kind.trail).value().front(), length);
        batch.spawn_from(kind.character, count,
                         {ecsd::type<TrailsExample>, offsets, positions, samples, trail});
    }
    const auto run = batch.spawn(ecsd::type<TrailsExample>);
    return batch.execute().value()[run];
}

Characters read_characters(ecsd::Client& world, const Kind& kind) {
    return world
        .query<game::Position, game::NoiseOffset, game::LastSample>(
            {.with = {ecsd::type<TrailsExample>, kind.trail}})
        .value();
}

}  // namespace trails
