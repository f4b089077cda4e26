#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <sstream>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_world.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

constexpr const char* node_client = ECSD_SOURCE_DIR "/client/typescript/dist/node.js";
constexpr const char* node_reader = ECSD_SOURCE_DIR "/tests/bench/language_scenarios/node_read.mjs";
/// The first ones warm up the compiler, and the garbage collector falls on some of the rest.
constexpr std::size_t node_warming_passes = 3;
constexpr std::size_t node_timed_passes = 8;

std::uint32_t sum_of_words(const Bodies& bodies) {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        for (const auto word : std::bit_cast<std::array<std::uint32_t, 6>>(bodies[i])) {
            sum += word;
        }
    }
    return sum;
}

/// The mean time of a pass.
Seconds read_in_node(const std::string& address, const Bodies& bodies) {
    constexpr auto passes = node_warming_passes + node_timed_passes;
    const auto finished = ecsd::test::run({"node", node_reader, address, std::to_string(passes)});
    if (finished.status != 0) {
        throw std::runtime_error("Node could not read the world: " + finished.err);
    }
    const auto expected_sum = sum_of_words(bodies);
    std::istringstream lines(finished.out);
    Seconds total{};
    for (std::size_t pass = 0; pass < passes; ++pass) {
        double seconds = 0;
        std::size_t entities = 0;
        std::uint32_t sum = 0;
        lines >> seconds >> entities >> sum;
        check_answer(lines && entities == bodies.size() && sum == expected_sum, "Node");
        total += Seconds{pass < node_warming_passes ? 0 : seconds};
    }
    return total / node_timed_passes;
}

}  // namespace

// Only the TypeScript client speaks both.
void measure_websocket_read(Session& session) {
    session.stop_peers();
    if (!std::filesystem::exists(node_client)) {
        session.report.notes.push_back(
            fmt::format("WebSocket is left out, because there is no {}.", node_client));
        return;
    }
    const Bodies bodies(session.entities);
    EcsdWorld world(session.cores, Durability::none, {}, {"--listen", "ws:127.0.0.1:0"});
    world.spawn(bodies.positions, bodies.velocities);
    const auto over = [&](const std::string& address) {
        return [&, address] {
            return millions_a_second(bodies.size(), read_in_node(address, bodies));
        };
    };
    const auto series =
        alternate(session.few_repetitions(),
                  {{"WebSocket", over(world.next_address())}, {"TCP", over(world.address())}});
    session.add_rows("Node: read the whole world over WebSocket", "M entities/s", series,
                     {{"TCP", times(0.7)}});
    session.report.notes.push_back(fmt::format(
        "WebSocket: a sample is the mean of a new client's {} reads after its first {}.",
        node_timed_passes, node_warming_passes));
}

}  // namespace bench
