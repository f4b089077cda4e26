#include "simulation/sampled_values.hpp"

namespace ecsd::test::simulation {

const model::Bytes* value_in(const model::World& world, Cell cell) {
    const auto row = world.entities.find(cell.first);
    if (row == world.entities.end()) {
        return nullptr;
    }
    const auto value = row->second.values.find(cell.second);
    return value != row->second.values.end() ? &value->second : nullptr;
}

bool is_sampled(const model::World& world, std::uint32_t component) {
    return world.components.at(component).attributes.contains("ecsd_sampled");
}

std::vector<Cell> sampled_cells(const model::World& world) {
    std::vector<Cell> cells;
    for (const auto& [entity, row] : world.entities) {
        for (const auto& [component, value] : row.values) {
            if (is_sampled(world, component)) {
                cells.emplace_back(entity, component);
            }
        }
    }
    return cells;
}

std::set<Cell> changed_sampled_cells(const model::World& before, const model::World& after) {
    std::set<Cell> changed;
    for (const Cell& cell : sampled_cells(after)) {
        if (const auto* old = value_in(before, cell);
            old == nullptr || *old != *value_in(after, cell)) {
            changed.insert(cell);
        }
    }
    return changed;
}

}  // namespace ecsd::test::simulation
