#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "base/protocol_limits.hpp"

namespace ecsd::replication {

/// What replicas may cost a leader. docs/reference/limits.md explains each.
struct Limits {
    std::uint64_t replicas = 16;
    /// Of the newest records, which are kept in memory for all replicas together.
    std::uint64_t backlog_bytes = 32 * mebibyte;
    /// What is gathered for one replica at a time. The last record may take it past this.
    std::uint64_t batch_bytes = mebibyte;
    /// A new replica starts from the oldest snapshot that no more than this of the journal follows.
    std::uint64_t seed_history_bytes = 64 * mebibyte;
    /// The least time from one comparison of hashes to the next.
    std::chrono::microseconds hash_interval = std::chrono::minutes{1};

    /// The stream's bytes in one frame.
    static constexpr std::size_t frame_bytes = 256 * kibibyte;
    /// The payload of a record from a leader, and of one from a replica.
    static constexpr std::uint64_t record_bytes = 2048 * gibibyte;
    static constexpr std::uint64_t confirmation_bytes = 32 * kibibyte;
    /// The members of a cluster that follow its leader. They do not count as replicas.
    static constexpr std::uint64_t followers = 15;
    /// Either end drops a link that has stood still for this many upkeeps, which are a second
    /// apart. So an end that has been busy itself does not blame the other.
    static constexpr int silent_seconds = 30;
    /// A replica that has other addresses to try waits only this long.
    static constexpr int silent_seconds_with_choice = 4;
};

}  // namespace ecsd::replication
