#pragma once

#include <string_view>
#include <vector>

#include <ecsd/client.hpp>

#include "cli/flags/arguments.hpp"
#include "notation/remote_names.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// Sets `Arguments::token`. Call it only once, since its file may be a pipe.
Result<void> read_token(Arguments& arguments);

/// What the global flags say. The library adds the rest of the environment.
Options client_options(const Arguments& arguments);

void warn_if_samples_gone(const Moment& moment);

/// Connects with those options, and sets the `--note`.
Result<Client> connect_to_server(const Arguments& arguments);
Result<Client> connect_to_server(const Arguments& arguments, const Options& options);

/// For a look at the server's state: each wait is 3 s without `--timeout`, and it never reconnects.
Options brief_options(const Arguments& arguments);

/// At one address, a client of that very member of a cluster. At several, of the leader.
Options for_one_member(Options options);

/// A connection, and the components that the server had when it was made.
struct RemoteWorld {
    Client client;
    Catalog catalog;
};

Result<RemoteWorld> open_world(const Arguments& arguments);

}  // namespace ecsd::cli
