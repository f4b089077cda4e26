#include <filesystem>
#include <numeric>
#include <span>
#include <sstream>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

/// A client in another language, with the loop of `loop_in_cpp` as a program.
struct Language {
    std::string name;
    /// It is given an address, the number of passes and the time step, and prints a line with the
    /// seconds of each pass.
    std::vector<std::string> command;
    /// What `./dev bench` makes or installs for it. Without this file, the language is left out.
    std::string needs;
    /// Its least speed, as a share of the C++ client's.
    double target;
    /// The first half warm up the client, and its compiler if it has one.
    int passes = 3;
};

std::vector<Language> languages() {
    const std::string root = ECSD_SOURCE_DIR;
    const std::string here = root + "/tests/bench/language_scenarios";
    const std::string csharp = root + "/build/dotnet/bench/bin/Loop.dll";
    return {
        {.name = "Python",
         .command = {"PYTHONPATH=" + root + "/client/python", ECSD_PYTHON, "-B",
                     here + "/python_loop.py"},
         .needs = ECSD_PYTHON,
         .target = 0.5},
        {.name = "C#",
         .command = {root + "/scripts/dotnet.sh", csharp},
         .needs = csharp,
         .target = 0.7,
         .passes = 5},
        {.name = "Node",
         .command = {"node", here + "/node_loop.mjs"},
         .needs = root + "/client/typescript/dist/node.js",
         .target = 0.5,
         .passes = 16},
    };
}

/// A mean, so that a garbage collector is charged for the passes in which it happens to run.
Seconds later_half(std::span<const Seconds> passes) {
    const auto timed = passes.last(passes.size() / 2);
    return std::reduce(timed.begin(), timed.end()) / static_cast<double>(timed.size());
}

Seconds loop_in(const Language& language, const EcsdWorld& world) {
    std::vector<std::string> command{"env"};
    command.insert(command.end(), language.command.begin(), language.command.end());
    command.insert(command.end(), {world.address(), std::to_string(language.passes),
                                   fmt::format("{}", time_step)});
    const auto finished = ecsd::test::run(command);
    if (finished.status != 0) {
        throw std::runtime_error(
            fmt::format("the {} loop failed: {}", language.name, finished.err));
    }
    std::vector<Seconds> times;
    std::istringstream lines(finished.out);
    for (double seconds = 0; lines >> seconds;) {
        times.emplace_back(seconds);
    }
    return later_half(times);
}

Seconds loop_in_cpp(const EcsdWorld& world, int passes) {
    auto client = world.connect();
    std::vector<Seconds> times(static_cast<std::size_t>(passes));
    for (Seconds& time : times) {
        time = time_of([&] {
            auto rows = client.query<Position, Velocity>({.without = {"Static"}}).value();
            for (auto [entities, positions, velocities] : rows.chunks()) {
                for (std::size_t row = 0; row < positions.size(); ++row) {
                    positions[row].x += velocities[row].x * time_step;
                }
            }
            client.set<Position>(rows).value();
        });
    }
    return later_half(times);
}

void measure_loop(Session& session, const Language& language) {
    Bodies bodies(session.entities);
    EcsdWorld world(session.cores);
    world.spawn(bodies.positions, bodies.velocities);
    const auto checked_rate = [&](Seconds time) {
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            for (int pass = 0; pass < language.passes; ++pass) {
                bodies.positions[i].x += bodies.velocities[i].x * time_step;
            }
        }
        world.check(bodies);
        return millions_a_second(bodies.size(), time);
    };
    const auto series = alternate(
        session.repetitions,
        {{language.name, [&] { return checked_rate(loop_in(language, world)); }},
         {"C++ client", [&] { return checked_rate(loop_in_cpp(world, language.passes)); }}});
    session.add_rows(language.name + ": query, move, write back", "M entities/s", series,
                     {{"C++ client", times(language.target)}});
    session.report.notes.push_back(fmt::format(
        "{}: a sample is the mean of the last {} of a new client's {} passes, as is C++'s.",
        language.name, language.passes / 2, language.passes));
}

}  // namespace

void measure_loops(Session& session) {
    session.stop_peers();
    for (const Language& language : languages()) {
        if (std::filesystem::exists(language.needs)) {
            measure_loop(session, language);
        } else {
            session.report.notes.push_back(fmt::format("{} is left out, because there is no {}.",
                                                       language.name, language.needs));
        }
    }
}

}  // namespace bench
