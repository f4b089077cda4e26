#pragma once

#include "net/peer.hpp"

namespace ecsd::net {

/// For a socket that has just been accepted. Use it only while that is open.
PeerProbe probe_socket(int socket);

}  // namespace ecsd::net
