#include "peer.hpp"

#include <fmt/format.h>

#include "text.hpp"

namespace ecsd::net {

std::string Peer::label() const {
    return fmt::format("{} (connection {}, {})", name.empty() ? "a client" : in_quotes(name),
                       connection, address);
}

}  // namespace ecsd::net
