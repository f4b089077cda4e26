#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/programs.hpp"
#include "bench/harness/scenario.hpp"
#include "support/daemon/process.hpp"

namespace bench {
namespace {

/// Returns what python_arrow.py prints.
std::string run_arrow_job(const EcsdWorld& world, const std::string& job,
                          const std::string& argument) {
    const std::string root = ECSD_SOURCE_DIR;
    const auto finished = ecsd::test::run(
        {"env", "PYTHONPATH=" + root + "/client/python", ECSD_ANALYSTS_PYTHON, "-B",
         root + "/tests/bench/language_scenarios/python_arrow.py", world.address(), job, argument});
    if (finished.status != 0) {
        throw std::runtime_error(fmt::format("Python's {} failed: {}", job, finished.err));
    }
    return finished.out;
}

}  // namespace

void measure_python_arrow(Session& session) {
    session.stop_peers();
    const auto library = find_module("pyarrow", "pyarrow", ECSD_ANALYSTS_PYTHON);
    if (!library) {
        session.report.notes.emplace_back("to_arrow() is left out, because there is no pyarrow.");
        return;
    }
    const EcsdWorld world(session.cores);
    run_arrow_job(world, "fill", std::to_string(session.entities));
    for (const std::string columns : {"numbers", "mixed"}) {
        const auto timed = [&](const std::string& job) {
            return [&, job] { return std::stod(run_arrow_job(world, job, columns)); };
        };
        const auto series = alternate(session.few_repetitions(), {{"to_arrow()", timed("to_arrow")},
                                                                  {"its query", timed("query")}});
        session.add_rows("Python: to_arrow(), " + columns, "ms", series,
                         {{"its query", at_most_times(2)}});
    }
    session.report.notes.push_back(fmt::format("to_arrow(): pyarrow {}.", library->version));
}

}  // namespace bench
