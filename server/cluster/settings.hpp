#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "base/protocol_limits.hpp"

namespace ecsd::cluster {

/// How long a member has been awake. Its own long work counts for little, so it never blames the
/// others for a silence that it could not have heard the end of.
using Time = std::chrono::milliseconds;

struct Settings {
    static constexpr std::size_t max_name_bytes = 64;

    std::string name;
    std::uint32_t min_copies = 2;
};

/// All but `blindness` decide only how soon a member acts, and never what is safe.
/// docs/reference/cluster.md explains each.
namespace timing {

inline constexpr Time tick{50};
/// A tick counts for no more than this, however late it comes.
inline constexpr Time longest_tick{200};
/// A leader and its followers speak this often.
inline constexpr Time beat{200};
/// etcd is read this often while all is well, and otherwise at each tick.
inline constexpr Time poll{1000};
/// After this, what etcd last showed is too old to act on.
inline constexpr Time view_life{1500};
/// While a member has had no answer for this long, etcd may have been restored from a backup.
inline constexpr Time blindness{5000};
/// A leader tells etcd what is committed this often, if it has no other cause for a swap.
inline constexpr Time report = std::chrono::minutes{1};

/// The other end of a link is in doubt after the first of these, and given up after the second.
inline constexpr Time quiet{600};
inline constexpr Time silence{1500};
/// A new leader's followers have this long to connect.
inline constexpr Time joining{1000};
/// A disk that syncs nothing for this long is stuck, with a second more for each of these bytes.
inline constexpr Time stall{5000};
inline constexpr std::uint64_t bytes_per_second = 20 * mebibyte;
/// A world's thread that is at one piece of work for this long is taken to hang.
inline constexpr Time longest_work = std::chrono::minutes{2};
inline constexpr Time longest_load = std::chrono::hours{1};
/// A leader that cannot confirm its term for this long sends its clients away.
inline constexpr Time cut_off{2500};
/// One that lacks copies holds requests for this long, if another may be about to serve them.
inline constexpr Time hesitation = cut_off + beat;
/// One that has lacked copies for this long lets others try. It doubles with each term that fails.
inline constexpr Time least_isolation{1000};
inline constexpr Time longest_isolation = std::chrono::minutes{5};

/// A leader that has lost its lease, and is still heard, has this long to get another.
inline constexpr Time renewal{1000};
/// A member waits this long for a better one to take over, and twice as long if it is unfit.
inline constexpr Time deference{1500};
/// A leader that has given way is unfit for this long.
inline constexpr Time retreat{5000};
/// An empty member waits this long for one that holds a world.
inline constexpr Time founding{2000};

/// Each of a handover's three stages may take the first of these. If the leader must go whatever
/// comes of them, each may take the second.
inline constexpr Time handover_stage{5000};
inline constexpr Time forced_stage{1500};

constexpr Time stall_with(std::uint64_t waiting_bytes) {
    return stall +
           std::chrono::seconds{static_cast<std::int64_t>(waiting_bytes / bytes_per_second)};
}

}  // namespace timing

/// Requests wait while this much of the journal is not committed.
inline constexpr std::uint64_t max_uncommitted_bytes = 16 * mebibyte;

}  // namespace ecsd::cluster
