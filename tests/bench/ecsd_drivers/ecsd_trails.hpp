#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "bench/peers/trail_peer.hpp"
#include "support/daemon/daemon.hpp"

namespace bench {

struct TrailKind {
    const char* name;
    ecsd::CollectionKind collection;
    bool has_capacity;
};

inline constexpr TrailKind trail_kinds[] = {
    {"queue", ecsd::CollectionKind::queue, false},
    {"fixed_ring", ecsd::CollectionKind::fixed_ring, true},
    {"fixed_list", ecsd::CollectionKind::fixed_list, true},
    {"list", ecsd::CollectionKind::list, false},
    {"array_ring", ecsd::CollectionKind::array_ring, true},
};

/// Starts `ecsd`, with entities that have nothing but an empty trail of one kind.
class EcsdTrails final : public TrailPeer {
public:
    EcsdTrails(const TrailKind& kind, std::size_t entities);

    std::string name() const override { return name_; }
    Seconds push() override;
    Seconds read_all() override;

    /// All that `stats` counts for the world.
    double bytes_per_entity();

private:
    std::string name_;
    TrailModel model_;
    ecsd::test::Daemon daemon_;
    ecsd::Client client_;
    std::vector<ecsd::Entity> entities_;
};

}  // namespace bench
