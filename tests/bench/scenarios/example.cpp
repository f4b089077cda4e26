#include <algorithm>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_trails.hpp"
#include "bench/harness/scenario.hpp"
#include "support/daemon/daemon.hpp"

namespace bench {
namespace {

/// Most trails are full after about 350.
constexpr std::size_t example_ticks = 600;
constexpr std::size_t most_example_runs = 3;

/// Runs the example against a new server, and gives the ticks a second that it reports.
double run_example(const Cores& cores, const std::string& kind, std::size_t count,
                   std::size_t characters) {
    pin_to(cores.servers);
    const ecsd::test::Daemon daemon;
    pin_to(cores.client);
    const auto finished = ecsd::test::run(
        {ECSD_EXAMPLE_TRAILS, "--server", daemon.address(), "--kind", kind, "--count",
         std::to_string(count), "--ticks", std::to_string(example_ticks), "--tick-rate", "0"});
    if (finished.status != 0) {
        throw std::runtime_error("the trails example failed: " + finished.err);
    }

    auto world = ecsd::connect({.address = daemon.address(), .name = "bench"}).value();
    std::uint64_t with_points = 0;
    for (const auto& component : world.describe().value()) {
        if (component.kind == ecsd::ComponentKind::collection) {
            with_points +=
                world.count({.where = fmt::format("len({}) > 0", component.name)}).value();
        }
    }
    // A character may stay close to where it began.
    check_answer(with_points > characters * 9 / 10 && with_points <= characters,
                 "the trails example");
    return std::stod(finished.out.substr(finished.out.rfind(':') + 1));
}

void measure_example_with(Session& session, const std::string& kind, std::size_t kinds) {
    const auto count = std::max<std::size_t>(session.characters() / kinds, 1);
    Series series{"ecsd"};
    for (std::size_t i = 0; i < std::min(session.repetitions, most_example_runs); ++i) {
        series.samples.push_back(run_example(session.cores, kind, count, count * kinds));
    }
    session.report.rows.push_back({"Trails example, " + kind, "ticks/s", series, std::nullopt,
                                   Target{Target::Kind::at_least, 60}});
}

}  // namespace

void measure_example(Session& session) {
    session.stop_peers();
    for (const auto& kind : trail_kinds) {
        measure_example_with(session, kind.name, 1);
    }
    measure_example_with(session, "all", std::size(trail_kinds));
    session.report.notes.push_back(fmt::format(
        "Trails example: {} characters in all, {} unpaced ticks from empty trails; {} runs.",
        session.characters(), example_ticks, std::min(session.repetitions, most_example_runs)));
}

}  // namespace bench
