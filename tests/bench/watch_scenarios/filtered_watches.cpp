#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/audience.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/bare_sends.hpp"
#include "support/random.hpp"

namespace bench {
namespace {

constexpr int ticks_per_sample = 5;

/// One request that moves entities, in the server and in the model.
using Movement = std::function<void()>;

/// The server's milliseconds for a tick, in which `follow` gets the news of a movement.
double server_cost(GroundWorld& world, const Movement& move, const std::function<void()>& follow) {
    const auto tick = [&] {
        move();
        follow();
    };
    tick();
    const auto time = processor_time_of(world.server.process(), [&] {
        for (int i = 0; i < ticks_per_sample; ++i) {
            tick();
        }
    });
    return in_milliseconds(time / ticks_per_sample);
}

std::vector<std::uint32_t> matches_of(GroundWorld& world, const ecsd::Filter& filter) {
    auto matches = world.server.indexes_of(world.server.client().query_raw(filter, {}).value());
    std::ranges::sort(matches);
    return matches;
}

/// Each watcher has a connection of its own.
double cost_of_watching(GroundWorld& world, const Movement& move, const ecsd::Filter& filter,
                        std::size_t watchers) {
    Audience audience(world, watchers, watchers);
    while (audience.size() < watchers) {
        audience.add(filter);
    }
    const double cost = server_cost(world, move, [&] { audience.await_all(); });
    const auto matches = matches_of(world, filter);
    for (std::size_t watch = 0; watch < watchers; ++watch) {
        check_answer(audience.checked_members(watch) == matches, "ecsd");
    }
    return cost;
}

double cost_of_polling(GroundWorld& world, const Movement& move, const ecsd::Filter& filter) {
    ecsd::Rows<Position> rows;
    const double cost = server_cost(
        world, move, [&] { rows = world.server.client().query<Position>(filter).value(); });
    for (const auto [entity, position] : rows) {
        check_answer(position == world.ground[world.server.index_of(entity)], "ecsd");
    }
    return cost;
}

void compare_with_polling(Session& session, GroundWorld& world, const std::string& work,
                          const Movement& move, const ecsd::Filter& filter) {
    auto series = alternate(session.few_repetitions(),
                            {{"ecsd", [&] { return cost_of_watching(world, move, filter, 1); }},
                             {"Polling", [&] { return cost_of_polling(world, move, filter); }},
                             {"Neither", [&] { return server_cost(world, move, [] {}); }}});
    const double of_writing = series.back().median();
    series.pop_back();
    for (Series& side : series) {
        for (double& sample : side.samples) {
            sample -= of_writing;
        }
    }
    session.add_rows(work, "ms", series, {{"Polling", at_most_times(1.2)}});
}

/// Sets a tenth of the positions. `always` is among them, so that a watch of it has news.
void move_a_tenth(GroundWorld& world, std::uint32_t always, ecsd::test::Random& random) {
    auto indexes = pick_below(world.ground.size(), world.ground.size() / 10, random);
    indexes.push_back(always);
    for (const auto index : indexes) {
        Body body = world.ground.bodies()[index];
        advance(body.position, body.velocity);
        world.ground.put(index, body);
    }
    world.server.client()
        .set(elements_at(world.server.entities(), indexes),
             elements_at(world.ground.bodies().positions, indexes))
        .value();
}

/// A ground whose first entity stays in every strip, and near where it starts. So every movement
/// concerns a watch of those.
Ground anchored_ground(std::size_t count) {
    Ground ground(count);
    ground.put(0, {{0, 0, ground.side() / 2}, {0, 0, 0.01F / time_step}});
    return ground;
}

}  // namespace

void measure_filtered_watches(Session& session) {
    session.stop_peers();
    GroundWorld world(session.cores, anchored_ground(session.entities));
    ecsd::test::Random random(1);
    const std::pair<const char*, Movement> movements[] = {
        {"all move", [&] { world.step(); }},
        {"a tenth move", [&] { move_a_tenth(world, 0, random); }}};
    const std::pair<const char*, ecsd::Filter> filters[] = {
        {"1% by a field", world.strip(0.01F)},
        {"half by a field", world.strip(0.5F)},
        {"a fixed circle", GroundWorld::circle(world.ground[0], region_radius)},
        {"a following region", world.region_of(0)}};
    for (const auto& [who, move] : movements) {
        for (const auto& [what, filter] : filters) {
            compare_with_polling(session, world, fmt::format("Watch of {}, {}", what, who), move,
                                 filter);
        }
    }
    session.report.notes.push_back(
        fmt::format("Watch beside polling: the server's processor time for a tick, less that of "
                    "the write alone; {} runs.",
                    session.few_repetitions()));
}

void measure_shared_watch(Session& session) {
    constexpr std::size_t watchers = 100;
    constexpr const char* least = "One, and bare sends";
    session.stop_peers();
    GroundWorld world(session.cores, anchored_ground(session.entities));
    const auto filter = world.strip(0.01F);
    const Movement move = [&] { world.step(); };
    const BareSends others(session.cores, watchers - 1);
    const auto one_and_sends = [&] {
        const auto bytes =
            matches_of(world, filter).size() * (sizeof(ecsd::Entity) + sizeof(Position));
        return cost_of_watching(world, move, filter, 1) +
               in_milliseconds(others.send(bytes, ticks_per_sample));
    };
    session.add_rows(
        "Tick of 100 watchers of one query", "ms",
        alternate(session.few_repetitions(),
                  {{"ecsd", [&] { return cost_of_watching(world, move, filter, watchers); }},
                   {least, one_and_sends}}),
        {{least, at_most_times(1.5)}});
    session.report.notes.push_back(fmt::format(
        "Watchers of one query: everything moves, and 1% matches. The server's processor time, "
        "beside that for one watcher plus that of sending the rows to 99 bare sockets; {} runs.",
        session.few_repetitions()));
}

}  // namespace bench
