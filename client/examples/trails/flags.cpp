#include "flags.hpp"

#include <cstdlib>

#include <CLI/CLI.hpp>

namespace trails {

Flags parse_flags(int argc, char** argv) {
    Flags flags;
    std::string chosen = "all";
    std::vector<std::string> choices{chosen};
    for (const Kind& kind : all_kinds) {
        choices.emplace_back(kind.name);
    }

    CLI::App app("Characters wander in a box and leave trails. They stay until the next run.");
    app.add_option("--server", flags.server, "Its address; else ECSD_SERVER, or 127.0.0.1:7340");
    app.add_option("--ticks", flags.ticks, "Stop after this many ticks; else at Ctrl-C");
    app.add_flag("--same-paths", flags.same_paths,
                 "Give every kind the same paths, to compare them");
    app.option_defaults()->always_capture_default();
    app.add_option("--kind", chosen, "The collection that holds a trail")
        ->transform(CLI::IsMember(choices, CLI::ignore_case));
    app.add_option("--count", flags.count, "Characters of each kind")
        ->check(CLI::Range(1, 1'000'000));
    app.add_option("--length", flags.length, "The most points in a trail")
        ->check(CLI::Range(1, 1'000'000));
    app.add_option("--distance", flags.distance, "The least between points, in a box 100 wide");
    app.add_option("--seed", flags.seed, "The same seed gives the same paths");
    app.add_option("--tick-rate", flags.tick_rate, "Ticks a second; 0 is as fast as it can");
    try {
        app.parse(argc, argv);
        if (!(flags.distance >= 0)) {
            throw CLI::ValidationError("--distance", "it must be a number, and not negative");
        }
    } catch (const CLI::ParseError& error) {
        std::exit(app.exit(error) == 0 ? 0 : 2);
    }

    for (const Kind& kind : all_kinds) {
        if (chosen == "all" || chosen == kind.name) {
            flags.kinds.push_back(kind);
        }
    }
    return flags;
}

}  // namespace trails
