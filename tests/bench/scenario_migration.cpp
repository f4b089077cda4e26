#include "ecsd_peer.hpp"
#include "scenario.hpp"

namespace bench {

void measure_migration(Session& session) {
    session.stop_peers();
    std::vector<Series> series{{"ecsd"}, {"Spawning"}};
    for (std::size_t i = 0; i < session.repetitions; ++i) {
        const auto times = spawn_and_migrate(session.entities, session.cores);
        series[0].samples.push_back(times.migrate.count() * 1000);
        series[1].samples.push_back(times.spawn.count() * 1000);
    }
    session.add_rows("Add a field", "ms", series,
                     {{"Spawning", {Target::Kind::at_most_times_peer, 1}}});
    session.report.notes.emplace_back(
        "Add a field: on a new server each time, one request spawns the world with its values, "
        "and the next gives Position a fourth float.");
}

}  // namespace bench
