#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/history.hpp>
#include <ecsd/position.hpp>

namespace ecsd {

struct Options {
    /// `HOST:PORT`, `[IPV6]:PORT`, `tls:HOST:PORT` or `unix:PATH`. If empty: `ECSD_SERVER`, else
    /// 127.0.0.1:7340. Of a cluster, give the members' addresses with commas.
    std::string address{};
    /// Shown in the server's log and statistics.
    std::string name = "client";
    /// If empty: `ECSD_TOKEN`, else what is in the file that `ECSD_TOKEN_FILE` names, else none.
    std::string token{};
    /// A PEM file of the certificates to trust. If empty: `ECSD_TLS_CA`, else the system's. This
    /// and `tls_insecure` are refused with an address that is not `tls:`. So is the variable,
    /// unless the address leads to loopback or a Unix socket.
    std::string tls_ca{};
    /// Accepts any certificate, so that whoever is on the path can read the token and the world.
    bool tls_insecure = false;
    /// For connecting, with TLS's handshake, and again for the greeting. Looking up a host name has
    /// the system's own. A cluster's leader is sought for as long.
    std::chrono::milliseconds connect_timeout = std::chrono::seconds(10);
    /// The longest that a request waits with no byte moving. `milliseconds::max()` is for ever.
    std::chrono::milliseconds timeout = std::chrono::seconds(60);
    /// How long to go on trying to restore a lost connection. Zero turns reconnecting off.
    std::chrono::milliseconds reconnect_timeout = std::chrono::seconds(30);
    /// Refuse to connect unless the server has this world, and this moment in its history. A
    /// replica is given time to reach the moment, as by `Client::wait_for`.
    std::optional<Id> world{};
    std::optional<WorldPosition> position{};
    /// The most memory that one reply may hold. A larger one closes the connection.
    std::uint64_t max_reply_bytes = std::uint64_t{8} << 30U;
    /// Unless it is empty: read the world as it was at this moment. See `Client::at`.
    std::string at{};
    /// Stay with this member of a cluster, whether it leads or not. It then takes only `ping`,
    /// `stats`, `read_log`, `handover` and `recover`. Any other server ignores this.
    bool status_only = false;
};

struct ServerLimits {
    std::uint64_t frame_bytes = 0;
    std::uint64_t request_bytes = 0;
    std::uint64_t reply_bytes = 0;
    std::uint64_t commands = 0;
    std::uint64_t entities = 0;
};

/// What a connection's token allows.
struct TokenRights {
    /// Its name. Empty if the server has no tokens, or is of release 1.0.
    std::string token;
    /// The full or short names of components. There is no list if the token has all of them, or
    /// more than a greeting has room to name.
    std::optional<std::vector<std::string>> read{};
    std::optional<std::vector<std::string>> write{};
    /// The words of `ecsctl token add --may`.
    std::vector<std::string> may{"spawn", "despawn", "names", "schema", "history", "log", "admin"};

    bool allows(std::string_view word) const { return std::ranges::find(may, word) != may.end(); }
};

/// What the server said when the client last connected.
struct ServerInfo {
    /// The address that was used.
    std::string address;
    std::string version;
    Id world;
    std::vector<std::string> features;
    ServerLimits limits;
    /// This connection's number in the log and in statistics.
    std::uint64_t connection = 0;
    /// This connection cannot change the world, as with a token that only reads.
    bool read_only = false;
    /// For a client of the past: the moment that it was given when it connected.
    std::optional<Moment> at{};
    TokenRights rights{};
    /// Empty unless it is a replica: the address of the server that it follows.
    std::string leader{};
    /// Not public. The numbers of log lines start again when this changes.
    std::uint64_t log_id = 0;
};

}  // namespace ecsd
