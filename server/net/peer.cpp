#include "net/peer.hpp"

#include <string>

#include <fmt/format.h>

namespace ecsd::net {

std::string Peer::label() const {
    // A name's own quotes are escaped, so that no part of it can pass for what follows it.
    const auto who = name.empty() ? "a client" : fmt::format("{:?}", name);
    const auto token = rights && !rights->token.empty() ? ", token " + rights->token : "";
    return fmt::format("{} (connection {}, {}{})", who, connection, address, token);
}

}  // namespace ecsd::net
