#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "access/tokens/secret.hpp"
#include "log/log.hpp"

namespace ecsd::net {

/// What only a connection's socket can tell about its other end.
struct PeerProbe {
    /// Fails unless it is the server's own user, or root.
    Result<void> user_check;
    /// False after a half-close, and whenever there is doubt.
    std::function<bool()> has_gone = [] { return false; };
    /// Whose wrong guesses count together with its own.
    std::function<std::string()> party = [] { return std::string(); };
};

/// Who is at the other end of a connection.
struct Peer {
    std::uint64_t connection = 0;
    /// With the port, and without.
    std::string address;
    std::string host;
    /// Empty until its token has been checked.
    std::string name;
    Id id;
    /// The moment that it had seen, if it resumed.
    std::optional<Sequence> resumed_at;
    /// Null until it has been admitted.
    access::SharedRights rights;
    access::Digest token_digest{};
    PeerProbe probe;

    /// For the log: `"combat" (connection 7, 127.0.0.1:50312)`.
    std::string label() const;

    log::Source source() const;
};

}  // namespace ecsd::net
