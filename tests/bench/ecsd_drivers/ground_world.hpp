#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <ecsd/client.hpp>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/workloads/ground.hpp"

namespace bench {

/// An `ecsd` that holds a ground, by default with a spatial index.
struct GroundWorld {
    GroundWorld(const Cores& cores, Ground given,
                const ecsd::Attributes& of_position = {{"ecsd_spatial", "x,z"}})
        : ground(std::move(given)), server(cores, Durability::none, of_position) {
        server.spawn(ground.bodies().positions, ground.bodies().velocities);
    }

    /// Moves everything, with one update. The model is left for the caller to step, so that doing
    /// that need not be timed.
    Seconds step_server() {
        return time_of([&] {
            server.client()
                .update(ecsd::Filter{}, "Position += Velocity * $dt", {{"dt", time_step}})
                .value();
        });
    }

    Seconds step() {
        ground.step();
        return step_server();
    }

    /// The region that follows this entity.
    ecsd::Filter region_of(std::size_t index) const {
        static_assert(region_radius == 100);
        return {.where = "distance(Position, $me->Position) < 100",
                .params = {{"me", server.entities()[index]}}};
    }

    static ecsd::Filter circle(const Position& centre, float radius) {
        return {.where = "distance(Position, $centre) < $r",
                .params = {{"centre", {centre.x, centre.y, centre.z}}, {"r", radius}}};
    }

    /// This share of the ground, along one edge.
    ecsd::Filter strip(float share) const {
        return {.where = "Position.x < $x", .params = {{"x", ground.side() * share}}};
    }

    Ground ground;
    EcsdWorld server;
};

}  // namespace bench
