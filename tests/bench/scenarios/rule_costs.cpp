#include <array>
#include <cstddef>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ruled_world.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

constexpr const char* no_rule = "No rule";

std::vector<RuledKind> costed_kinds() {
    return {integer_index(),   integer_key(), email_key(),
            parent_relation(), least_value(), spatial_floats("x,z")};
}

void measure_bulk_writes(Session& session, const RuledKind& kind) {
    constexpr std::array rules{Rule::kept, Rule::absent};
    std::vector<Series> spawns{{"ecsd"}, {no_rule}};
    auto sets = spawns;
    auto updates = spawns;
    const auto everyone = consecutive(0, session.entities);
    for (std::size_t round = 0; round < session.few_repetitions(); ++round) {
        for (std::size_t side = 0; side < rules.size(); ++side) {
            RuledWorld world(session.cores, kind, rules[side], session.entities);
            spawns[side].samples.push_back(in_milliseconds(world.spawn()));
            sets[side].samples.push_back(in_milliseconds(world.set(everyone)));
            if (!kind.increment.empty()) {
                updates[side].samples.push_back(in_milliseconds(world.increment()));
            }
            world.check();
        }
    }
    session.add_rows("Spawn all, " + kind.name, "ms", spawns, {});
    session.add_rows("Set all, " + kind.name, "ms", sets, {});
    if (!kind.increment.empty()) {
        session.add_rows("Update all, " + kind.name, "ms", updates, {});
    }
}

}  // namespace

void measure_rule_writes(Session& session) {
    session.stop_peers();
    for (const RuledKind& kind : costed_kinds()) {
        measure_bulk_writes(session, kind);
    }
    session.report.notes.push_back(
        fmt::format("Spawn, set and update all: one request each, to a new server. A set writes "
                    "new random values, and an update adds 1; {} runs.",
                    session.few_repetitions()));
}

void measure_rule_restarts(Session& session) {
    session.stop_peers();
    for (const RuledKind& kind : costed_kinds()) {
        RuledWorld ruled(session.cores, kind, Rule::kept, session.entities, Durability::synced);
        RuledWorld plain(session.cores, kind, Rule::absent, session.entities, Durability::synced);
        for (RuledWorld* world : {&ruled, &plain}) {
            world->spawn();
            world->server().client().snapshot().value();
        }
        const auto series =
            alternate(session.few_repetitions(),
                      {{"ecsd", [&] { return in_milliseconds(ruled.server().restart()); }},
                       {no_rule, [&] { return in_milliseconds(plain.server().restart()); }}});
        ruled.check();
        plain.check();
        session.add_rows("Restart, " + kind.name, "ms", series, {});
    }
}

}  // namespace bench
