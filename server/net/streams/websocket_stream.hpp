#pragma once

#include <memory>

#include "net/streams/stream.hpp"
#include "net/websocket/origin.hpp"

namespace ecsd::net {

/// The server's end of a WebSocket over `inner`. `allowed` must last until the socket closes.
///
/// A client that is refused hears why in its own protocol: HTTP, or else ecsd's.
std::unique_ptr<Stream> make_websocket_stream(std::unique_ptr<Stream> inner,
                                              const Origins& allowed);

}  // namespace ecsd::net
