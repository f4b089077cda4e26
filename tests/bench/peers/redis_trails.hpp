#pragma once

#include <cstddef>
#include <string>

#include "bench/peers/redis_server.hpp"
#include "bench/peers/trail_peer.hpp"

namespace bench {

/// Starts `program`, and keeps each trail in a list.
class RedisTrails final : public TrailPeer {
public:
    RedisTrails(const Program& program, const Cores& cores, std::size_t entities)
        : model_(entities), server_(program, cores, Durability::none) {}

    std::string name() const override { return server_.name(); }
    Seconds push() override;
    Seconds read_all() override;

    /// Finds the fastest way to `push`, and says what it is.
    std::string tune_push();

private:
    TrailModel model_;
    RedisServer server_;
    Pace pace_{1000, 4};
};

}  // namespace bench
