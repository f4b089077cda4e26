#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <thread>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ruled_world.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

/// Two worlds that differ only in an index.
struct IndexTwins {
    IndexTwins(const Session& session, const RuledKind& kind, std::optional<Target> most)
        : name(kind.name),
          target(most),
          indexed(session.cores, kind, Rule::kept, session.entities),
          plain(session.cores, kind, Rule::absent, session.entities) {}

    std::string name;
    std::optional<Target> target;
    RuledWorld indexed;
    RuledWorld plain;
};

/// Twice as many writes as entities, in batches of 1,000. Only a query makes a spatial index take
/// them in.
void churn(RuledWorld& world, std::size_t entities) {
    for (std::size_t batch = 0; batch * 1000 < 2 * entities; ++batch) {
        world.set(world.pick(1000));
        if (batch % 10 == 0) {
            world.find_by_value(world.pick(1));
        }
    }
}

void add_memory_rows(Session& session, std::deque<IndexTwins>& all, const std::string& when) {
    for (IndexTwins& twins : all) {
        twins.indexed.check();
        twins.plain.check();
    }
    std::this_thread::sleep_for(settling_time);
    for (IndexTwins& twins : all) {
        const auto add_row = [&](const char* how, const auto& bytes_of) {
            const double more = static_cast<double>(bytes_of(twins.indexed.server())) -
                                static_cast<double>(bytes_of(twins.plain.server()));
            session.report.rows.push_back(
                {.work = fmt::format("Memory of {}, {}, {}", twins.name, when, how),
                 .unit = "B/entity",
                 .ours = {"ecsd", {more / static_cast<double>(session.entities)}},
                 .target = twins.target});
        };
        add_row("resident", [](EcsdWorld& server) { return resident_bytes(server.process()); });
        add_row("by stats",
                [](EcsdWorld& server) { return server.client().stats().value().world_bytes; });
    }
}

}  // namespace

void measure_index_memory(Session& session) {
    session.stop_peers();
    const Target most{Target::Kind::at_most, 24};
    std::deque<IndexTwins> all;
    all.emplace_back(session, integer_index(), most);
    all.emplace_back(session, parent_relation(), most);
    all.emplace_back(session, email_key(), Target{Target::Kind::at_most, 32});
    all.emplace_back(session, spatial_floats("x,z"), most);
    all.emplace_back(session, spatial_floats("x,y,z"), most);
    all.emplace_back(session, spatial_doubles("x,z"), std::nullopt);
    for (IndexTwins& twins : all) {
        twins.indexed.spawn();
        twins.plain.spawn();
    }
    add_memory_rows(session, all, "loaded");
    for (IndexTwins& twins : all) {
        churn(twins.indexed, session.entities);
        churn(twins.plain, session.entities);
    }
    add_memory_rows(session, all, "churned");
    session.report.notes.push_back(fmt::format(
        "Memory of an index: what a server holds beyond one that had the same requests and has no "
        "index, after a query and {} idle seconds. Churn is two random writes for each entity.",
        settling_time.count()));
}

}  // namespace bench
