#pragma once

#include <cstddef>
#include <string>

#include "bench/peers/redis_server.hpp"
#include "bench/workloads/workload.hpp"

namespace bench {

/// Redis or Valkey with one replica on the client's core. Both sync each write.
class ReplicatedRedis {
public:
    /// It stores a model of this size.
    ReplicatedRedis(const Program& program, const Cores& cores, std::size_t entities);

    /// WAITAOF blocks its connection, so the batches in flight are best spread over several. This
    /// finds how many, and says so.
    std::string tune(std::size_t requests, const Pace& pace);

    /// Until both disks have the batches. It then reads them back from the replica.
    Seconds set_at_random(std::size_t requests, const Pace& pace);

private:
    Seconds set(Indexes indexes, const Pace& pace);

    Model model_;
    RedisServer primary_;
    RedisServer replica_;
    std::size_t connections_ = 1;
};

}  // namespace bench
