#include <algorithm>
#include <cstddef>

#include <fmt/format.h>

#include "bench/ecsd_drivers/audience.hpp"
#include "bench/harness/probe.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/grid_regions.hpp"

namespace bench {
namespace {

/// A ground on which a watched region follows one entity in a hundred.
class WatchedRegions {
public:
    WatchedRegions(const Cores& cores, const Ground& ground)
        : world_(cores, ground), audience_(world_, one_in_a_hundred(ground.size()), 10) {
        while (audience_.size() < one_in_a_hundred(ground.size())) {
            audience_.add(world_.region_of(audience_.size()));
        }
    }

    std::size_t size() const { return audience_.size(); }

    /// The server's time for each of these ticks.
    Seconds time_ticks(int ticks) {
        const auto time = processor_time_of(world_.server.process(), [&] {
            for (int i = 0; i < ticks; ++i) {
                tick();
            }
        });
        check_after(ticks);
        return time / ticks;
    }

    /// In milliseconds, during one tick.
    double longest_ping() {
        auto client = world_.server.connect();
        const ecsd::Entity entity = world_.server.entities().front();
        const auto ping = [&] { return time_of([&] { client.get<Velocity>(entity).value(); }); };
        // The client checks a type on its first use.
        ping();
        const auto delays = probe_during(ping, [&] { tick(); });
        check_after(1);
        return std::ranges::max(delays);
    }

private:
    void tick() {
        world_.step_server();
        audience_.await_all();
    }

    void check_after(int ticks) {
        Ground& ground = world_.ground;
        for (int i = 0; i < ticks; ++i) {
            ground.step();
        }
        for (std::size_t index = 0; index < size(); ++index) {
            check_answer(ground.are_all_within(audience_.checked_members(index), ground[index],
                                               region_radius),
                         "ecsd");
        }
    }

    GroundWorld world_;
    Audience audience_;
};

/// Gives ecsd's times.
Series measure_ticks(Session& session, WatchedRegions& regions, const Ground& ground, int ticks,
                     double target) {
    GridRegions grid(ground, regions.size());
    const auto time_grid = [&] {
        Seconds time{};
        for (int i = 0; i < ticks; ++i) {
            time += grid.tick();
        }
        grid.check();
        return in_milliseconds(time / ticks);
    };
    const auto series = alternate(
        session.repetitions, {{"ecsd", [&] { return in_milliseconds(regions.time_ticks(ticks)); }},
                              {"A grid", time_grid}});
    session.add_rows(
        fmt::format("Tick of {} regions over {} entities", regions.size(), ground.size()), "ms",
        series, {{"A grid", at_most_times(target)}});
    return series.front();
}

}  // namespace

void measure_few_regions(Session& session) {
    session.stop_peers();
    // 20,000 of them are on a square of 4 km.
    const Ground ground(std::min<std::size_t>(session.entities, 20'000), 800);
    WatchedRegions regions(session.cores, ground);
    measure_ticks(session, regions, ground, 20, 5);
}

void measure_many_regions(Session& session) {
    session.stop_peers();
    const Ground ground(session.entities);
    WatchedRegions regions(session.cores, ground);
    const Series round{"A round", measure_ticks(session, regions, ground, 3, 3).samples};
    const auto pings =
        alternate(session.repetitions, {{"ecsd", [&] { return regions.longest_ping(); }}});
    session.add_rows(fmt::format("Longest ping beside {} regions", regions.size()), "ms",
                     {pings.front(), round}, {{round.peer, at_most_times(0.1)}});
    session.report.notes.emplace_back(
        "Regions: the server's processor time for an update that moves everything, and for sending "
        "every watch its update. The grid moves everything too. A round is such a tick, and a ping "
        "is a get of one entity on another connection.");
}

}  // namespace bench
