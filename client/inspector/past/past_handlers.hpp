#pragma once

#include <string>

#include <ecsd/client.hpp>

#include "http/http_server.hpp"

// What the page asks about the past of `entity`, which is a handle or a name. The answers are JSON,
// and web/core/types.js has their shapes. Each takes as long as a reader of the past does, so it
// is given a connection of its own.
namespace ecsd::inspector {

using PastHandler = Result<std::string> (*)(Client&, const http::Request&);

/// The newest lines of the last `tail` sequence numbers that changed it, from `since` to `until`.
/// With `component`, only those that changed that.
Result<std::string> read_history(Client& client, const http::Request& request);

/// The sequence numbers nearest to `around` that changed it, or its `component`. Samples count
/// only if a component is given.
Result<std::string> read_changes(Client& client, const http::Request& request);

/// The values that its number `field` has had from the moment `since`.
Result<std::string> read_series(Client& client, const http::Request& request);

/// As `ecsctl restore` does, with `at`, `take_back` and `dry_run`.
Result<std::string> restore_entity(Client& client, const http::Request& request);

}  // namespace ecsd::inspector
