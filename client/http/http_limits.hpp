#pragma once

#include <chrono>
#include <cstddef>

namespace ecsd::http {

/// What the library holds for a connection: the request's line and headers, and its own buffers.
inline constexpr std::size_t max_head_bytes = std::size_t{64} << 10U;
inline constexpr std::size_t max_body_bytes = std::size_t{16} << 20U;

/// Past either of these, connections that the server is waiting for are closed. See `Places`.
/// Connections also get at most half of the limit on open files.
inline constexpr std::size_t max_connections = 256;
inline constexpr std::size_t max_held_bytes = 4 * max_body_bytes;

/// Requests beyond this many at once wait their turn.
inline constexpr std::size_t worker_threads = 24;
/// Requests that have a thread or wait for one. Nothing displaces them, so they get only half of
/// the connections.
inline constexpr std::size_t max_calls = max_connections / 2;
/// A stream keeps its thread, so half of them are left for other requests.
inline constexpr std::size_t max_streams = worker_threads / 2;

/// Tokens that the daemon is being asked about at once. Their threads do nothing else, so that
/// strangers cannot hold up those who have been admitted.
inline constexpr std::size_t checking_threads = 4;

/// From connecting to the end of the headers.
inline constexpr std::chrono::seconds head_timeout{5};
/// A body or an answer has this long, and a second more for each `min_bytes_per_second` of it. No
/// pause in it may be longer than this either.
inline constexpr std::chrono::seconds transfer_timeout{10};
inline constexpr std::size_t min_bytes_per_second = std::size_t{16} << 10U;

}  // namespace ecsd::http
