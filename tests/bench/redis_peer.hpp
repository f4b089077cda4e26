#pragma once

#include <cstddef>
#include <memory>

#include "bench/machine.hpp"
#include "bench/peer.hpp"
#include "bench/programs.hpp"

namespace bench {

/// Starts Redis or Valkey, and drives it with scripts over bare sockets.
std::unique_ptr<Store> start_redis(const Program& program, const Cores& cores, std::size_t entities,
                                   Durability durability);

}  // namespace bench
