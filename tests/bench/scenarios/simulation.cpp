#include <memory>

#include "bench/ecsd_drivers/ecsd_simulation.hpp"
#include "bench/harness/scenario.hpp"

#ifdef ECSD_BENCH_HAS_ENTT
#include "bench/peers/entt/entt_simulation.hpp"
#endif

namespace bench {
namespace {

using Simulations = std::vector<std::unique_ptr<Simulation>>;

/// ecsd comes first.
Simulations start_simulations(Session& session) {
    session.stop_peers();
    Simulations all;
    all.push_back(std::make_unique<EcsdSimulation>(session.cores, session.entities));
#ifdef ECSD_BENCH_HAS_ENTT
    all.push_back(start_entt(session.entities, EnttMemory::heap));
    all.push_back(start_entt(session.entities, EnttMemory::huge_pages));
#endif
    return all;
}

void measure_sweep(Session& session, const std::string& work, Seconds (Simulation::*sweep)()) {
    const auto all = start_simulations(session);
    for (const auto& simulation : all) {
        simulation->spawn();
    }
    const auto series = interleave(session.repetitions, all, [&](Simulation& simulation) {
        const auto time = mean_time([&] { return (simulation.*sweep)(); });
        simulation.check();
        return millions_a_second(session.entities, time);
    });
    session.add_rows(work, "M entities/s", series,
                     {{"EnTT", times(1)}, {"EnTT on huge pages", times(1)}});
}

}  // namespace

void measure_spawn(Session& session) {
    std::vector<Series> series;
    for (std::size_t round = 0; round < session.repetitions; ++round) {
        const auto all = start_simulations(session);
        series.resize(all.size());
        for (std::size_t i = 0; i < all.size(); ++i) {
            series[i].peer = all[i]->name();
            series[i].samples.push_back(millions_a_second(session.entities, all[i]->spawn()));
            all[i]->check();
        }
    }
    session.add_rows("Spawn", "M entities/s", series,
                     {{"EnTT", times(1)}, {"EnTT on huge pages", times(1)}});
    session.report.notes.emplace_back(
        "Spawn: one request with every value to a new server, until the handles are back. EnTT: "
        "reserve, bulk create and two bulk inserts, in a new registry.");
}

void measure_update(Session& session) {
    measure_sweep(session, "Update: position += velocity * dt", &Simulation::update);
    session.report.notes.emplace_back("Update: x, y and z, in one request. EnTT: an owning group.");
}

void measure_where(Session& session) {
    measure_sweep(session, "Where on one field, 1% matching", &Simulation::find_near);
    session.report.notes.emplace_back(
        "Where: the rate counts all entities. Each side collects the handles and positions of the "
        "matches, which lie at random. EnTT: a view of Position, into a vector that is kept.");
}

}  // namespace bench
