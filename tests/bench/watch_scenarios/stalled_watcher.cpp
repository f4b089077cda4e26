#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/ecsd_drivers/watched_world.hpp"

namespace bench {
namespace {

constexpr std::size_t churn_per_request = 1000;
constexpr int stall_periods = 6;

/// Replaces some entities with new ones, and moves others.
void churn(WatchedWorld& world) {
    auto replaced = world.model.pick(churn_per_request);
    std::ranges::sort(replaced);
    replaced.erase(std::ranges::unique(replaced).begin(), replaced.end());
    std::vector<ecsd::Entity> old;
    std::vector<Position> positions;
    for (const auto index : replaced) {
        old.push_back(world.entities[index]);
        positions.push_back(world.model[index].position);
    }
    auto batch = world.writer->batch();
    batch.despawn(old);
    const auto spawned = batch.spawn(old.size(), {positions, Velocity{}});
    const auto fresh = batch.execute().value()[spawned];
    for (std::size_t i = 0; i < fresh.size(); ++i) {
        world.entities[replaced[i]] = fresh[i];
    }
    const auto move = world.next_move(churn_per_request);
    world.writer->set(move.entities, move.positions).value();
}

/// The most that the server holds meanwhile, in MiB.
double peak_while_churning(WatchedWorld& world, Seconds period) {
    std::uint64_t peak = 0;
    for (Seconds spent{}; spent < period;) {
        spent += time_of([&] {
            churn(world);
            peak = std::max(peak, resident_bytes(world.daemon->process().pid()));
        });
    }
    return static_cast<double>(peak) / (1024 * 1024);
}

void catch_up(ecsd::Mirror<Position>& mirror, const WatchedWorld& world) {
    while (mirror.position() != world.writer->position()) {
        check_answer(mirror.poll(std::chrono::minutes(1)).value() != 0 && !mirror.outage(), "ecsd");
    }
    check_answer(mirror.size() == world.entities.size(), "ecsd");
    for (std::uint32_t index = 0; index < world.entities.size(); ++index) {
        const Position* position = mirror.find<Position>(world.entities[index]);
        check_answer(position != nullptr && *position == world.model[index].position, "ecsd");
    }
}

}  // namespace

void measure_stalled_watcher(Session& session) {
    session.stop_peers();
    WatchedWorld world(session.entities, session.cores);
    auto mirror = ecsd::Mirror<Position>::connect({.address = world.daemon->address()}).value();
    catch_up(mirror, world);
    // A minute in all for a million entities, and less for a trial with fewer.
    const Seconds period{std::clamp(static_cast<double>(session.entities) / 1e5, 0.1, 10.0)};
    const auto first = ecsd::number(world.writer->position().sequence);
    std::vector<double> peaks(stall_periods);
    std::ranges::generate(peaks, [&] { return peak_while_churning(world, period); });
    const auto requests = ecsd::number(world.writer->position().sequence) - first;
    catch_up(mirror, world);

    const auto half = peaks.begin() + stall_periods / 2;
    session.add_rows("Stalled watcher, second half's peak memory", "MiB",
                     {{"ecsd", {*std::max_element(half, peaks.end())}},
                      {"First half", {*std::max_element(peaks.begin(), half)}}},
                     {{"First half", {Target::Kind::at_most_times_peer, 1.1}}});
    session.report.notes.push_back(fmt::format(
        "Stalled watcher: it read nothing during {} requests that despawn, spawn and set, and then "
        "caught up. The server's resident peaks, every {:g} s: {:.0f} MiB.",
        requests, period.count(), fmt::join(peaks, ", ")));
}

}  // namespace bench
