#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "peer.hpp"

namespace bench {

/// Starts `program`, which takes redis-server's flags. It is driven over a
/// bare socket, with a `RespScript`.
std::unique_ptr<Peer> start_redis(const std::string& program, std::size_t entities,
                                  Durability durability);

}  // namespace bench
