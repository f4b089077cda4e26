#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "support/model/model_world.hpp"

namespace ecsd::test::simulation {

/// One entity's component, by its id.
using Cell = std::pair<Entity, std::uint32_t>;

/// Null if the entity is not alive, or lacks the component.
const model::Bytes* value_in(const model::World& world, Cell cell);

bool is_sampled(const model::World& world, std::uint32_t component);

std::vector<Cell> sampled_cells(const model::World& world);

/// The sampled cells that a change has given other values.
std::set<Cell> changed_sampled_cells(const model::World& before, const model::World& after);

}  // namespace ecsd::test::simulation
