#include <cstdio>
#include <exception>
#include <string>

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
    {"loading, and memory", measure_memory},
    {"reading the whole world", measure_whole_read},
    {"random batches", measure_random_batches},
    {"round trips", measure_round_trips},
    {"durable batches", measure_durable_batches},
    {"restart", measure_restart},
    {"replay", measure_replay},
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

void run(Session& session) {
    session.start_peers(Durability::none);
    describe_setting(session, session.cores);
    for (const auto& scenario : scenarios) {
        fmt::print(stderr, "measuring {}\n", scenario.name);
        scenario.measure(session);
    }
    print(session.report);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::Session session;
    CLI::App app("Measures ecsd beside Redis. It starts and stops both servers.");
    app.option_defaults()->always_capture_default();
    app.add_option("--entities", session.entities, "The size of the world")
        ->check(CLI::Range(1, 100'000'000));
    app.add_option("--repetitions", session.repetitions, "Samples for each median")
        ->check(CLI::Range(1, 1000));
    app.add_option("--redis", session.redis_program, "The Redis server to start");
    CLI11_PARSE(app, argc, argv);

    bench::run(session);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "ecsd_bench: %s\n", error.what());
    return 1;
}
