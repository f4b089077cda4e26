#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cluster/etcd/etcd_settings.hpp"
#include "cluster/settings.hpp"
#include "commands/limits.hpp"
#include "debugger/debugger.hpp"
#include "journal/settings.hpp"
#include "listening/bindings.hpp"
#include "log/log.hpp"
#include "net/service.hpp"
#include "net/sockets/leader.hpp"
#include "net/streams/tls_identity.hpp"
#include "net/websocket/origin.hpp"
#include "replication/limits.hpp"
#include "wire/address.hpp"

namespace ecsd {

enum class ExitStatus : std::uint8_t { done = 0, refused = 1, bad_usage = 2 };

/// What the flags say about access. `settle_access` turns it into what a server needs.
struct AccessFlags {
    std::string access_file;
    std::string main_token;
    std::string read_only_token;
    /// What a replica brings to its leader.
    std::string follow_token;
    bool insecure = false;
    std::string tls_chain_file;
    std::string tls_key_file;
};

struct Options {
    /// Empty to keep the world in memory only.
    std::string data_directory;
    journal::Settings journal;
    std::vector<Address> addresses;
    /// What each of those resolves to.
    std::vector<listening::Bindings> bindings;
    AccessFlags access;
    net::Tokens tokens;
    /// Set if an address needs it.
    std::optional<net::TlsIdentity> tls;
    net::Origins origins;
    /// Empty unless this is a replica.
    std::vector<Address> leaders;
    /// For a replica or a member.
    net::Credentials credentials;
    replication::Limits replication;
    /// It has no URL unless this is a member of a cluster.
    cluster::EtcdSettings etcd;
    cluster::Settings cluster;
    std::optional<Address> advertised;
    commands::Limits request_limits;
    net::Limits client_limits;
    log::Options log;
};

struct ReplayOptions {
    std::string directory;
    std::optional<std::string> since;
    std::optional<std::string> until;
    bool verify = false;
    bool serve = false;
    std::optional<std::string> into;
    /// Its addresses, limits and log, for `serve`.
    Options server;
};

struct RepairOptions {
    std::string directory;
    std::string into;
};

/// What a command line asks for or, once help or an error has been printed, the status to exit
/// with.
using Invocation =
    std::variant<ExitStatus, Options, ReplayOptions, RepairOptions, debugger::SearchOptions>;

Invocation parse_options(int argc, const char* const* argv);

}  // namespace ecsd
