#include "bench/ecsd_drivers/ecsd_simulation.hpp"

#include <fmt/format.h>

namespace bench {

Seconds EcsdSimulation::spawn() {
    return world_.spawn(expected().positions, expected().velocities, tables_);
}

Seconds EcsdSimulation::step() {
    const auto assignments = fmt::format(
        "Position.x += Velocity.x * {0}; Position.y += Velocity.y * {0}; "
        "Position.z += Velocity.z * {0}",
        time_step);
    return time_of([&] { world_.client().update(ecsd::Filter{}, assignments).value(); });
}

Seconds EcsdSimulation::find_near() {
    const ecsd::Filter near{.where = fmt::format("Position.x < {}", near_x)};
    ecsd::Rows<Position> rows;
    const auto time = time_of([&] { rows = world_.client().query<Position>(near).value(); });
    std::vector<std::pair<std::uint32_t, Position>> found;
    for (const auto [entity, position] : rows) {
        found.emplace_back(world_.index_of(entity), position);
    }
    check_near(std::move(found));
    return time;
}

}  // namespace bench
