#include <chrono>
#include <thread>

#include <fmt/format.h>

#include "machine.hpp"
#include "scenario.hpp"

namespace bench {
namespace {

constexpr std::chrono::seconds settling_time{5};
constexpr Target memory_target{Target::Kind::at_most, 48};

}  // namespace

void measure_memory(Session& session) {
    const auto bytes_per_entity = [&](Peer& peer) {
        return static_cast<double>(resident_bytes(peer.process())) /
               static_cast<double>(session.entities);
    };
    session.start_peers(Durability::none);
    std::vector<Series> growth;
    std::vector<Series> whole;
    for (const auto& peer : session.peers) {
        const double before = bytes_per_entity(*peer);
        peer->load();
        std::this_thread::sleep_for(settling_time);
        const double after = bytes_per_entity(*peer);
        growth.push_back({peer->name(), {after - before}});
        whole.push_back({peer->name(), {after}});
    }
    session.loaded = Durability::none;
    session.add_rows("Resident memory, growth", "B/entity", growth, {{"Redis", memory_target}});
    session.add_rows("Resident memory, whole process", "B/entity", whole,
                     {{"Redis", memory_target}});
    session.report.notes.push_back(
        fmt::format("Memory: each server had {} idle seconds after loading to return its buffers.",
                    settling_time.count()));
}

}  // namespace bench
