#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include <ecsd/options.hpp>

#include "http/http_server.hpp"

namespace ecsd::inspector {

/// Counts the pages' own seeks. A page learns of its seek before its stream does, so the stream
/// must speak even if another tool has since moved the world back to where the stream last saw it.
using SeekCount = std::shared_ptr<std::atomic<std::uint64_t>>;

/// Server-sent events, from a connection of their own. `hello` comes first and `lost` last; between
/// them come `schema`, `sequence` and `moment` when those change, `stats` each second, and `log`.
/// For a token that may not read the log, `stats` is null and there is no `log`.
/// The log goes on from line `log` if the server still has the `log_id` of an earlier `hello`.
http::Response stream_events(const Options& options, const SeekCount& seeks,
                             const http::Request& request);

}  // namespace ecsd::inspector
