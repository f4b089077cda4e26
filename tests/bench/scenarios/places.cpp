#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "bench/ecsd_drivers/ground_world.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/redis_places.hpp"
#include "support/random.hpp"

namespace bench {
namespace {

/// It has 100 entities of a ground, on average.
constexpr float search_radius = 112.8F;

Seconds find_in_circle(GroundWorld& world, const Position& centre,
                       std::vector<std::uint32_t>& found) {
    const auto filter = GroundWorld::circle(centre, search_radius);
    ecsd::RawRows rows;
    const auto time = time_of([&] { rows = world.server.client().query_raw(filter, {}).value(); });
    found = world.server.indexes_of(rows);
    return time;
}

/// Searches around random entities, and checks the answers afterwards.
template <class Find>
Variant circle_searches(const std::string& peer, Ground& ground, float slack, Find find) {
    return {peer, [=, &ground, random = ecsd::test::Random(1)]() mutable {
                const auto centres = pick_below(ground.size(), 1000, random);
                std::vector<std::vector<std::uint32_t>> found(centres.size());
                Seconds time{};
                for (std::size_t i = 0; i < centres.size(); ++i) {
                    time += find(ground[centres[i]], found[i]);
                }
                for (std::size_t i = 0; i < centres.size(); ++i) {
                    check_answer(
                        ground.are_all_within(found[i], ground[centres[i]], search_radius, slack),
                        peer);
                }
                return thousands_a_second(centres.size(), time);
            }};
}

double rate_of_steps(GroundWorld& world) {
    return millions_a_second(world.ground.size(), mean_time([&] { return world.step(); }));
}

}  // namespace

void measure_radius(Session& session) {
    session.stop_peers();
    GroundWorld world(session.cores, Ground(session.entities));
    std::vector<Variant> variants{circle_searches(
        "ecsd", world.ground, Ground::rounding_slack,
        [&](const Position& centre, auto& found) { return find_in_circle(world, centre, found); })};
    std::deque<RedisPlaces> others;
    for (const auto& program : session.redises) {
        auto& other = others.emplace_back(program, session.cores, world.ground);
        variants.push_back(circle_searches(other.name(), world.ground, RedisPlaces::slack,
                                           [&other](const Position& centre, auto& found) {
                                               return other.find(centre, search_radius, found);
                                           }));
    }
    session.add_rows("All within a radius, about 100 matches", "K requests/s",
                     alternate(session.repetitions, variants), {{session.valkey(), times(5)}});
    session.report.notes.emplace_back(
        "Radius: single round trips, beside GEOSEARCH BYRADIUS. Both sides give only who matches, "
        "in no order, and nothing moves.");
}

void measure_spatial_update(Session& session) {
    session.stop_peers();
    GroundWorld indexed(session.cores, Ground(session.entities));
    GroundWorld plain(session.cores, Ground(session.entities), {});
    session.add_rows(
        "Update of a spatial component, never queried", "M entities/s",
        alternate(session.repetitions, {{"ecsd", [&] { return rate_of_steps(indexed); }},
                                        {"No index", [&] { return rate_of_steps(plain); }}}),
        {{"No index", times(0.9)}});

    Series first_search{"ecsd"};
    Series sweep{"No index"};
    const auto search_and_step = [](GroundWorld& world, Series& searches) {
        std::vector<std::uint32_t> found;
        const Position centre = world.ground[0];
        searches.samples.push_back(in_milliseconds(find_in_circle(world, centre, found)));
        check_answer(world.ground.are_all_within(found, centre, search_radius), "ecsd");
        return millions_a_second(world.ground.size(), world.step());
    };
    session.add_rows("Update of a spatial component, just queried", "M entities/s",
                     alternate(session.repetitions,
                               {{"ecsd", [&] { return search_and_step(indexed, first_search); }},
                                {"No index", [&] { return search_and_step(plain, sweep); }}}),
                     {});
    session.add_rows("First search after everything has moved", "ms", {first_search, sweep}, {});
    indexed.server.check(indexed.ground.bodies());
    plain.server.check(plain.ground.bodies());
}

}  // namespace bench
