#include <memory>
#include <thread>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_peer.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/redis_peer.hpp"

namespace bench {
namespace {

constexpr Target memory_target{Target::Kind::at_most, 40};

}  // namespace

void measure_memory(Session& session) {
    session.stop_peers();
    std::vector<std::unique_ptr<Store>> stores;
    stores.push_back(std::make_unique<EcsdPeer>(session.cores, session.entities, Durability::none));
    for (const auto& program : session.redises) {
        stores.push_back(start_redis(program, session.cores, session.entities, Durability::none));
    }
    const auto bytes_per_entity = [&](Store& store) {
        return static_cast<double>(resident_bytes(store.process())) /
               static_cast<double>(session.entities);
    };
    std::vector<double> before;
    for (const auto& store : stores) {
        before.push_back(bytes_per_entity(*store));
        store->load();
    }
    std::this_thread::sleep_for(settling_time);
    std::vector<Series> growth;
    std::vector<Series> whole;
    for (std::size_t i = 0; i < stores.size(); ++i) {
        const double after = bytes_per_entity(*stores[i]);
        growth.push_back({stores[i]->name(), {after - before[i]}});
        whole.push_back({stores[i]->name(), {after}});
        stores[i]->get_at_random(10, {});
    }
    session.add_rows("Resident memory, growth", "B/entity", growth,
                     {{session.valkey(), memory_target}});
    session.add_rows("Resident memory, whole process", "B/entity", whole, {});
    session.report.notes.push_back(fmt::format(
        "Memory: each server had at least {} idle seconds after loading to return its buffers.",
        settling_time.count()));
}

}  // namespace bench
