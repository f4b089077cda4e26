#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

/// All but the last pass of a sample warm up its client.
constexpr int loop_passes = 3;

std::vector<std::string> python_command(const std::vector<std::string>& arguments) {
    std::vector<std::string> command{"env", "PYTHONPATH=" ECSD_SOURCE_DIR "/client/python",
                                     ECSD_PYTHON, "-B"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

Seconds loop_in_python(const EcsdWorld& world) {
    const auto finished = ecsd::test::run(
        python_command({ECSD_SOURCE_DIR "/tests/bench/scenarios/python_loop.py", world.address(),
                        std::to_string(loop_passes), fmt::format("{}", time_step)}));
    if (finished.status != 0) {
        throw std::runtime_error("the Python loop failed: " + finished.err);
    }
    const auto& lines = finished.out;
    return Seconds{std::stod(lines.substr(lines.rfind('\n', lines.size() - 2) + 1))};
}

Seconds loop_in_cpp(const EcsdWorld& world) {
    auto client = world.connect();
    Seconds time{};
    for (int pass = 0; pass < loop_passes; ++pass) {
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
    return time;
}

}  // namespace

void measure_python(Session& session) {
    session.stop_peers();
    Bodies bodies(session.entities);
    EcsdWorld world(session.cores);
    world.spawn(bodies.positions, bodies.velocities);
    const auto checked_rate = [&](Seconds time) {
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            for (int pass = 0; pass < loop_passes; ++pass) {
                bodies.positions[i].x += bodies.velocities[i].x * time_step;
            }
        }
        world.check(bodies);
        return millions_a_second(bodies.size(), time);
    };
    const auto series = alternate(
        session.repetitions, {{"Python", [&] { return checked_rate(loop_in_python(world)); }},
                              {"C++ client", [&] { return checked_rate(loop_in_cpp(world)); }}});
    session.add_rows("Python: query, move, write back", "M entities/s", series,
                     {{"C++ client", times(0.5)}});
    session.report.notes.push_back(
        fmt::format("Python: tests/bench/scenarios/python_loop.py under {}. A sample is pass {} of "
                    "a new client.",
                    ECSD_PYTHON, loop_passes));
}

}  // namespace bench
