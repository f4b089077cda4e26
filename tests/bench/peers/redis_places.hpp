#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/harness/aligned_vector.hpp"
#include "bench/harness/raw_socket.hpp"
#include "bench/peers/redis_server.hpp"
#include "bench/workloads/ground.hpp"

namespace bench {

/// A Redis or Valkey that holds a ground in one geospatial index.
class RedisPlaces {
public:
    /// It keeps a place to about half a metre.
    static constexpr float slack = 1;

    RedisPlaces(const Program& program, const Cores& cores, const Ground& ground);

    const std::string& name() const { return server_.name(); }

    /// One `GEOSEARCH`, timed until its reply is here but not parsed.
    Seconds find(const Position& centre, float radius, std::vector<std::uint32_t>& found);

private:
    RedisServer server_;
    RawSocket socket_;
    AlignedVector<char> reply_;
};

}  // namespace bench
