#include <string_view>

#include "bench/ecsd_drivers/ecsd_peer.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {

/// Position, once it has gained a field.
struct WidePosition {
    float x, y, z, w;
};

}  // namespace bench

template <>
inline constexpr std::string_view ecsd::component_name<bench::WidePosition> = "bench.Position";

namespace bench {
namespace {

Seconds add_field(EcsdPeer& peer) {
    auto& client = peer.world().client();
    const std::vector wider{float_component("bench.Position", {"x", "y", "z", "w"})};
    const auto time = time_of([&] { client.migrate(wider).value(); });
    std::uint32_t index = 0;
    for (const auto [entity, position, velocity] :
         client.get<WidePosition, Velocity>(peer.world().entities()).value()) {
        const Body body{{position.x, position.y, position.z}, velocity};
        check_answer(body == peer.model()[index++] && position.w == 0, "ecsd");
    }
    check_answer(index == peer.model().size(), "ecsd");
    return time;
}

}  // namespace

void measure_migration(Session& session) {
    session.stop_peers();
    std::vector<Series> series{{"ecsd"}, {"Spawning"}};
    for (std::size_t i = 0; i < session.repetitions; ++i) {
        EcsdPeer peer(session.cores, session.entities, Durability::none);
        series[1].samples.push_back(peer.spawn_all().count() * 1000);
        series[0].samples.push_back(add_field(peer).count() * 1000);
    }
    session.add_rows("Add a field", "ms", series,
                     {{"Spawning", {Target::Kind::at_most_times_peer, 1}}});
    session.report.notes.emplace_back(
        "Add a field: on a new server each time, one request spawns the world with its values, "
        "and the next gives Position a fourth float.");
}

}  // namespace bench
