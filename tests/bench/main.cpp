#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "machine.hpp"
#include "scenario.hpp"

namespace bench {
namespace {

struct Scenario {
    const char* name;
    void (*measure)(Session&);
};

constexpr Scenario scenarios[] = {
    {"memory", measure_memory},
    {"whole-read", measure_whole_read},
    {"batches", measure_random_batches},
    {"round-trips", measure_round_trips},
    {"durable", measure_durable_batches},
    {"restart", measure_restart},
    {"replay", measure_replay},
    {"python", measure_python},
    {"collections", measure_collections},
    {"example", measure_example},
    {"migration", measure_migration},
    {"idle-watches", measure_idle_watches},
    {"active-watchers", measure_active_watchers},
    {"watch-delay", measure_watch_delay},
    {"stalled-watcher", measure_stalled_watcher},
};

void describe_setting(Session& session, const Cores& cores) {
    auto& lines = session.report.setting;
    lines.push_back("Machine: " + describe_machine());
    lines.push_back(fmt::format("Client on core {}, servers on core {}{}; TCP on loopback",
                                cores.client, cores.servers,
                                cores.shared ? ", which share one physical core" : ""));
    for (const auto& peer : session.peers) {
        lines.push_back(fmt::format("{} {}, without persistence unless a row says so", peer->name(),
                                    peer->version()));
    }
    lines.push_back(
        fmt::format("{} entities of Position+Velocity ({} bytes); every value read is checked",
                    session.entities, sizeof(Body)));
    lines.push_back(fmt::format("Medians of {} interleaved runs, +- half the interquartile range",
                                session.repetitions));
}

std::vector<std::string> scenario_names() {
    std::vector<std::string> names;
    for (const auto& scenario : scenarios) {
        names.emplace_back(scenario.name);
    }
    return names;
}

void run(Session& session, const std::vector<std::string>& only) {
    session.start_peers(Durability::none);
    describe_setting(session, session.cores);
    for (const auto& scenario : scenarios) {
        if (only.empty() || std::ranges::find(only, scenario.name) != only.end()) {
            fmt::print(stderr, "measuring {}\n", scenario.name);
            scenario.measure(session);
        }
    }
    print(session.report);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::Session session;
    CLI::App app("Measures ecsd beside Redis. It starts and stops both servers.");
    std::vector<std::string> only;
    app.add_option("--only", only, "Run only these scenarios, separated by commas")
        ->delimiter(',')
        ->transform(CLI::IsMember(bench::scenario_names(), CLI::ignore_case));
    app.option_defaults()->always_capture_default();
    app.add_option("--entities", session.entities,
                   "The size of the world; at most 100,000 have trails")
        ->check(CLI::Range(1, 100'000'000));
    app.add_option("--repetitions", session.repetitions, "Samples for each median")
        ->check(CLI::Range(1, 1000));
    app.add_option("--redis", session.redis_program, "The Redis server to start");
    CLI11_PARSE(app, argc, argv);

    bench::run(session, only);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "ecsd_bench: %s\n", error.what());
    return 1;
}
