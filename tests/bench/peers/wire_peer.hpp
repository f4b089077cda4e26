#pragma once

#include <cstddef>
#include <memory>

#include "bench/harness/machine.hpp"
#include "bench/peers/peer.hpp"

namespace bench {

inline constexpr const char* the_wire = "The wire";

/// Starts the bare server in wire/, which shows what the sockets and the disk allow.
std::unique_ptr<Peer> start_wire(const Cores& cores, std::size_t entities, Durability durability);

}  // namespace bench
