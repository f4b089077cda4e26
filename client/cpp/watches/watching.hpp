#pragma once

#include <chrono>
#include <cstddef>

#include "cpp/connection/connection.hpp"
#include "cpp/watches/watch_state.hpp"

// A watch's life on a connection. Requests are made only here, in calls of the user's own, and
// never while the connection is reading or resuming.

namespace ecsd::detail {

/// A watch that has not started. It copies what `target` views.
Result<SharedWatch> make_watch(const Target& target, const Selection& selection,
                               const WatchOptions& options, bool is_typed, UpdateHandler handler);

/// Starts it, or resumes it from its last delivered update.
Result<void> start_watch(Connection& connection, const SharedWatch& watch);

/// See `Watch::set_params`.
Result<void> set_watch_params(const SharedWatch& watch, Parameters params);

/// The caller must hold the watch.
void stop_watch(WatchState& watch) noexcept;

/// See `Client::poll`.
Result<std::size_t> poll_watches(Connection& connection, std::chrono::milliseconds timeout);

}  // namespace ecsd::detail
