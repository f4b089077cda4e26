#include <algorithm>

#include <fmt/format.h>

#include "bench/ecsd_drivers/watched_world.hpp"

namespace bench {
namespace {

constexpr int writes_per_sample = 500;
constexpr std::size_t small_world = 10'000;

/// The mean time, in microseconds, from starting a write until another connection's callback has
/// it.
double delay_to_watcher(WatchedWorld& world, std::size_t per_request) {
    using Clock = std::chrono::steady_clock;
    auto watcher = world.connect();
    Clock::time_point arrival;
    std::optional<ecsd::WatchUpdate<Position>> latest;
    const auto watch = world.watch<Position>(watcher, [&](const auto& update) {
        arrival = Clock::now();
        latest = update;
    });
    Seconds total{};
    auto batch = world.writer->batch();
    for (int i = 0; i < writes_per_sample; ++i) {
        const auto move = world.next_move(per_request);
        const auto start = Clock::now();
        batch.set(move.entities, move.positions);
        auto ticket = batch.send();
        check_answer(watcher.poll(std::chrono::minutes(1)).value() == 1, "ecsd");
        total += arrival - start;

        check_answer(ticket.receive().value().sequence() == latest.value().position.sequence,
                     "ecsd");
        for (const auto& [entities, positions] : latest.value().changed) {
            check_answer(std::ranges::all_of(
                             positions.value(),
                             [&](const Position& position) {
                                 return position == world.model[Model::index_of(position)].position;
                             }),
                         "ecsd");
        }
    }
    return total.count() * 1e6 / writes_per_sample;
}

/// The same for the reply to a write of one entity, with no watch.
double round_trip(WatchedWorld& world) {
    Seconds total{};
    for (int i = 0; i < writes_per_sample; ++i) {
        const auto move = world.next_move(1);
        total += time_of([&] { world.writer->set(move.entities, move.positions).value(); });
    }
    return total.count() * 1e6 / writes_per_sample;
}

}  // namespace

void measure_watch_delay(Session& session) {
    session.stop_peers();
    WatchedWorld world(session.entities, session.cores);
    WatchedWorld small(small_world, session.cores);
    const Target twice{Target::Kind::at_most_times_peer, 2};
    const auto other = fmt::format("{} entities", small_world);
    session.add_rows(
        "Write to watcher, 100 at random", "us",
        alternate(session.repetitions, {{"ecsd", [&] { return delay_to_watcher(world, 100); }},
                                        {other, [&] { return delay_to_watcher(small, 100); }}}),
        {{other, twice}});
    session.add_rows(
        "Write to watcher, one entity", "us",
        alternate(session.repetitions, {{"ecsd", [&] { return delay_to_watcher(world, 1); }},
                                        {"Round trip", [&] { return round_trip(world); }}}),
        {{"Round trip", twice}});
    session.report.notes.emplace_back(
        "Write to watcher: from building a Set until the callback of a watch of every Position, on "
        "another connection. The round trip is a Set of one entity with no watch.");
}

}  // namespace bench
