#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <tuple>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

/// jq takes many seconds.
constexpr std::size_t most_file_runs = 3;

Seconds run_into(const std::string& file, const std::vector<std::string>& command) {
    std::filesystem::remove(file);
    std::vector<std::string> shell{"sh", "-c", R"(exec "$@" > "$0")", file};
    shell.insert(shell.end(), command.begin(), command.end());
    ecsd::test::Finished finished;
    const auto time = time_of([&] { finished = ecsd::test::run(shell); });
    if (finished.status != 0) {
        throw std::runtime_error(fmt::format("{} failed: {}", command.front(), finished.err));
    }
    return time;
}

/// An import gives new handles, so worlds are compared by their values alone.
std::vector<Body> sorted_bodies(EcsdWorld& world) {
    std::vector<Body> bodies;
    for (const auto [entity, position, velocity] :
         world.client().query<Position, Velocity>().value()) {
        bodies.push_back({position, velocity});
    }
    std::ranges::sort(bodies, {}, [](const Body& body) {
        return std::tuple(body.position.x, body.position.y, body.position.z);
    });
    return bodies;
}

std::size_t count_lines(const std::string& path) {
    std::ifstream file(path);
    return std::count(std::istreambuf_iterator(file), {}, '\n');
}

}  // namespace

void measure_import_and_export(Session& session) {
    session.stop_peers();
    const Bodies bodies(session.entities);
    EcsdWorld source(session.cores);
    source.spawn(bodies.positions, bodies.velocities);
    source.check(bodies);
    const auto expected = sorted_bodies(source);
    const ecsd::test::TemporaryDirectory directory;
    const std::string file = directory.path() / "world.jsonl";
    const std::string output = directory.path() / "output";
    const auto rate = [&](Seconds time) { return millions_a_second(session.entities, time); };

    std::vector<Series> exports{{"ecsd"}, {"jq"}};
    Series imports{"ecsd"};
    for (std::size_t i = 0; i < std::min(session.repetitions, most_file_runs); ++i) {
        exports[0].samples.push_back(
            rate(run_into(file, {ECSD_ECSCTL, "--server", source.address(), "export"})));
        EcsdWorld copy(session.cores);
        imports.samples.push_back(
            rate(run_into(output, {ECSD_ECSCTL, "--server", copy.address(), "import", file})));
        check_answer(sorted_bodies(copy) == expected, "ecsd");
        if (session.jq) {
            exports[1].samples.push_back(
                rate(run_into(output, {session.jq->path, "-c", ".", file})));
            check_answer(count_lines(output) == session.entities, "jq");
        }
    }
    session.add_rows("ecsctl import", "M entities/s", {imports, exports[1]}, {{"jq", times(1)}});
    session.add_rows("ecsctl export", "M entities/s", exports, {{"jq", times(1)}});
    session.report.notes.push_back(fmt::format(
        "Import and export: whole programs, beside `jq -c .` from and to a file, on the export's "
        "{:.1f} MB; {} runs.",
        static_cast<double>(std::filesystem::file_size(file)) / 1e6, imports.samples.size()));
}

}  // namespace bench
