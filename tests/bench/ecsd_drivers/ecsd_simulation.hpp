#pragma once

#include <cstddef>
#include <string>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/peers/simulation.hpp"

namespace bench {

/// Starts `ecsd`, and drives it through the public client.
class EcsdSimulation final : public Simulation {
public:
    EcsdSimulation(const Cores& cores, std::size_t entities, std::size_t tables = 1)
        : Simulation(entities), world_(cores), tables_(tables) {}

    std::string name() const override { return "ecsd"; }
    Seconds spawn() override;
    Seconds find_near() override;
    void check() override { world_.check(expected()); }

private:
    Seconds step() override;

    EcsdWorld world_;
    std::size_t tables_;
};

}  // namespace bench
