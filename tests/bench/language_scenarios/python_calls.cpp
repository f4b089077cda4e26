#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/programs.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/redis_server.hpp"
#include "support/daemon/process.hpp"

namespace bench {
namespace {

/// Its samples are microseconds for each call. `client` and `work` are as python_calls.py has them.
Variant python_caller(const std::string& label, const std::string& client,
                      const std::string& address, const std::string& work) {
    return {label, [=] {
                const std::string root = ECSD_SOURCE_DIR;
                const auto finished =
                    ecsd::test::run({"env", "PYTHONPATH=" + root + "/client/python", ECSD_PYTHON,
                                     "-B", root + "/tests/bench/language_scenarios/python_calls.py",
                                     client, address, work});
                if (finished.status != 0) {
                    throw std::runtime_error(fmt::format("{} failed: {}", label, finished.err));
                }
                return std::stod(finished.out);
            }};
}

}  // namespace

void measure_python_calls(Session& session) {
    session.stop_peers();
    const EcsdWorld world(session.cores);
    const auto library = find_module("redis-py", "redis", ECSD_PYTHON);
    const auto parser = find_module("hiredis", "hiredis", ECSD_PYTHON);
    std::optional<RedisServer> redis;
    if (library && parser && !session.redises.empty()) {
        redis.emplace(session.redises.front(), session.cores, Durability::none);
        session.report.notes.push_back(
            fmt::format("Python calls: redis-py {} with hiredis {}, against {}.", library->version,
                        parser->version, redis->name()));
    }
    for (const std::string work : {"get", "set"}) {
        std::vector<Variant> variants{python_caller("ecsd", "ecsd", world.address(), work)};
        if (redis) {
            const auto address = fmt::format("127.0.0.1:{}", redis->port());
            variants.push_back(python_caller("redis-py", "hiredis", address, work));
            variants.push_back(python_caller("redis-py without hiredis", "redis", address, work));
        }
        session.add_rows("Python: one " + work, "us", alternate(session.repetitions, variants),
                         {{"redis-py", at_most_times(1.5)}});
    }
}

}  // namespace bench
