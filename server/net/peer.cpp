#include "net/peer.hpp"

#include <span>
#include <string>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"

namespace ecsd::net {

std::string Peer::label() const {
    // A name's own quotes are escaped, so that no part of it can pass for what follows it.
    const auto who = name.empty() ? "a client" : fmt::format("{:?}", name);
    const auto token = rights && !rights->token.empty() ? ", token " + rights->token : "";
    return fmt::format("{} (connection {}, {}{})", who, connection, address, token);
}

log::Source Peer::source() const {
    return {name, host, rights ? as_text(std::as_bytes(std::span{token_digest})) : ""};
}

}  // namespace ecsd::net
