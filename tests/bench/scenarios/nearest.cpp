#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ground_world.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/scipy_nearest.hpp"
#include "bench/workloads/components.hpp"

namespace bench {

struct Quarry {
    ecsd::Entity entity;
};

namespace {

constexpr float seeking_radius = 100;

Seconds move_and_seek(GroundWorld& world, std::span<const ecsd::Entity> seekers) {
    ecsd::Client& client = world.server.client();
    auto time = world.step();
    time += time_of([&] {
        client
            .update(ecsd::Filter{}, "Quarry.entity = nearest(Position, $r)",
                    {{"r", seeking_radius}})
            .value();
    });
    const auto rows = client.get<Quarry>(seekers).value();
    std::vector<std::uint32_t> found;
    for (const auto [seeker, quarry] : rows) {
        found.push_back(quarry.entity == ecsd::Entity{}
                            ? static_cast<std::uint32_t>(world.ground.size())
                            : world.server.index_of(quarry.entity));
    }
    check_answer(world.ground.are_nearest(found, seeking_radius), "ecsd");
    return time;
}

void measure_seeking(Session& session, const std::string& work, const Ground& ground,
                     const std::optional<Program>& scipy,
                     const std::map<std::string, Target>& targets) {
    GroundWorld world(session.cores, ground);
    const auto seekers = std::span(world.server.entities()).first(session.characters());
    ecsd::Client& client = world.server.client();
    client.define({one_field("bench.Quarry", "entity", ecsd::FieldType::handle)}).value();
    client.set(seekers, Quarry{}).value();

    const auto rate = [&](Seconds time) { return millions_a_second(seekers.size(), time); };
    std::vector<Variant> variants{{"ecsd", [&] { return rate(move_and_seek(world, seekers)); }}};
    std::optional<ScipyNearest> tree;
    if (scipy) {
        tree.emplace(*scipy, ground, seekers.size(), seeking_radius);
        session.report.notes.push_back(fmt::format("{}: SciPy has {}.", work, tree->tune()));
        variants.push_back({scipy->name, [&] { return rate(tree->move_and_seek()); }});
    }
    const auto series = alternate(session.few_repetitions(), variants);
    if (scipy || !targets.empty()) {
        session.add_rows(work, "M seekers/s", series, targets);
    } else {
        session.report.rows.push_back({work, "M seekers/s", series.front()});
    }
}

/// Nine in ten of them are in one square of 100 m.
Ground crowded_ground(std::size_t count) {
    Ground ground(count);
    const float shrink = std::min(1.0F, 100 / ground.side());
    for (std::size_t index = 0; index < count; ++index) {
        if (const auto [at, way] = ground.bodies()[index]; index % 10 != 0) {
            ground.put(index, {{at.x * shrink, 0, at.z * shrink}, way});
        }
    }
    return ground;
}

/// All are on one spot, and move together.
Ground piled_ground(std::size_t count) {
    Ground ground(count);
    for (std::size_t index = 1; index < count; ++index) {
        ground.put(index, ground.bodies()[0]);
    }
    return ground;
}

}  // namespace

void measure_nearest(Session& session) {
    session.stop_peers();
    const auto few = session.characters();
    const std::map<std::string, Target> twice{{"SciPy", times(2)}};
    measure_seeking(session, "Move and nearest, in the whole world", Ground(session.entities),
                    session.scipy, twice);
    measure_seeking(session, "Move and nearest, among the seekers", Ground(few), session.scipy,
                    twice);
    measure_seeking(session, "Move and nearest, in a crowd", crowded_ground(few), session.scipy,
                    {});
    // A cKDTree would compare every pair of them.
    measure_seeking(session, "Move and nearest, all on one spot", piled_ground(few), {}, {});
    session.report.notes.push_back(fmt::format(
        "Nearest: everything moves, and then each of {} seekers finds the nearest other entity "
        "within {} m. SciPy builds a cKDTree and queries it, on one thread; {} runs.",
        few, seeking_radius, session.few_repetitions()));
}

}  // namespace bench
