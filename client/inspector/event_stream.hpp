#pragma once

#include <ecsd/options.hpp>

#include "http_server.hpp"

namespace ecsd::inspector {

/// Server-sent events, from a connection of their own. `hello` comes first and `lost` last; between
/// them come `schema`, `sequence` and `moment` when those change, `stats` each second, and `log`.
/// The log goes on from line `log` if the server still has the `epoch` of an earlier `hello`.
http::Response stream_events(const Options& options, const http::Request& request);

}  // namespace ecsd::inspector
