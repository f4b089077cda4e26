#pragma once

#include <cstddef>
#include <memory>

#include "peer.hpp"

namespace bench {

/// Starts `ecsd --memory`, and drives it through the public client.
std::unique_ptr<Peer> start_ecsd(std::size_t entities);

}  // namespace bench
