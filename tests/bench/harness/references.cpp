#include "bench/harness/references.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#ifdef ECSD_BENCH_HAS_BOOST
#include "bench/peers/boost/boost_map.hpp"
#endif
#ifdef ECSD_BENCH_HAS_ENTT
#include "bench/peers/entt/entt_simulation.hpp"
#endif

namespace bench {

void find_references(const ReferenceChoice& choice, Session& session) {
    std::vector<std::string> present{"ecsd " + find_program("ecsd", ECSD_PROGRAM).value().version};
    std::vector<std::string> absent;
    const auto find = [&](const std::string& name, const std::string& command) {
        auto program = std::ranges::count(choice.left_out, name) == 0 ? find_program(name, command)
                                                                      : std::nullopt;
        if (program) {
            present.push_back(fmt::format("{} {}", name, program->version));
        } else {
            absent.push_back(name);
        }
        return program;
    };
    for (const auto& program : {find("Valkey", choice.valkey), find("Redis", choice.redis)}) {
        if (program) {
            session.redises.push_back(*program);
        }
    }
    session.jq = find("jq", "jq");
    session.analyst = find_module("DuckDB", "duckdb", ECSD_ANALYSTS_PYTHON);
    if (!session.analyst) {
        absent.emplace_back("DuckDB");
        session.analyst = find_module("NumPy", "numpy", ECSD_PYTHON);
    }
    if (session.analyst) {
        present.push_back(fmt::format("{} {}", session.analyst->name, session.analyst->version));
    }
    for (const char* python : {ECSD_SCIPY_PYTHON, ECSD_PYTHON}) {
        if (!session.scipy) {
            session.scipy = find_module("SciPy", "scipy", python);
        }
    }
    if (session.scipy) {
        present.push_back("SciPy " + session.scipy->version);
    } else {
        absent.emplace_back("SciPy");
    }
#ifdef ECSD_BENCH_HAS_ENTT
    present.push_back(fmt::format("EnTT {}", entt_version()));
#else
    absent.emplace_back("EnTT");
#endif
#ifdef ECSD_BENCH_HAS_BOOST
    present.push_back("Boost " + boost_version());
#else
    absent.emplace_back("Boost");
#endif

    auto& lines = session.report.setting;
    lines.push_back(fmt::format("{}", fmt::join(present, ", ")));
    if (!absent.empty()) {
        lines.push_back(
            fmt::format("Left out, with every row beside them: {}{}", fmt::join(absent, ", "),
                        session.valkey() == "Redis" ? "; Redis stands in for Valkey" : ""));
    }
}

}  // namespace bench
