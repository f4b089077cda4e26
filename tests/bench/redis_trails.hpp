#pragma once

#include <cstddef>
#include <string>

#include "redis_server.hpp"
#include "trail_peer.hpp"

namespace bench {

/// Starts `program`, and keeps each trail in a list.
class RedisTrails final : public TrailPeer {
public:
    RedisTrails(const std::string& program, std::size_t entities)
        : model_(entities), server_(program, Durability::none) {}

    std::string name() const override { return "Redis"; }
    Seconds push() override;
    Seconds read_all() override;

    /// Finds the fastest way to `push`, and says what it is.
    std::string tune_push();

private:
    struct Pipeline {
        std::size_t entities_per_write;
        std::size_t depth;
    };

    TrailModel model_;
    RedisServer server_;
    Pipeline pipeline_{1000, 4};
};

}  // namespace bench
