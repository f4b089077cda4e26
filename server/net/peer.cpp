#include "net/peer.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace ecsd::net {

std::string Peer::label() const {
    return fmt::format("{} (connection {}, {})", name.empty() ? "a client" : in_quotes(name),
                       connection, address);
}

}  // namespace ecsd::net
