#pragma once

#include <cstddef>
#include <memory>

#include "bench/harness/machine.hpp"
#include "bench/harness/programs.hpp"
#include "bench/peers/peer.hpp"

namespace bench {

/// Starts Redis or Valkey, and drives it with scripts over bare sockets.
std::unique_ptr<Store> start_redis(const Program& program, const Cores& cores, std::size_t entities,
                                   Durability durability);

}  // namespace bench
