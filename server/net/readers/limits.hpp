#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "base/protocol_limits.hpp"

namespace ecsd::net {

/// What reading the past may take. docs/reference/limits.md gives the flags.
struct ReaderLimits {
    /// At one time. Feeds last, so they are counted apart and can keep no search waiting.
    std::uint64_t readers = 4;
    std::uint64_t feeds = 16;
    /// Of each. With zero it is twice the server's limit, since a diff holds two worlds.
    std::uint64_t memory_bytes = 0;
    /// For a search or a job, for each answer from a past world, and for a feed's client to take
    /// anything.
    std::chrono::microseconds time = std::chrono::minutes{5};

    static constexpr std::uint64_t least_default_memory_bytes = 256 * mebibyte;
    /// Those who wait for a place.
    static constexpr std::size_t waiting = 64;
    static constexpr std::chrono::seconds waiting_time{30};
    /// For a connection to a past world that says nothing: alone, and while another waits.
    static constexpr std::chrono::seconds idle_time{60};
    static constexpr std::chrono::seconds contested_idle_time{2};
    /// Of such a connection, whose open files keep their disk space from being freed.
    static constexpr std::chrono::seconds lifetime = std::chrono::hours{1};
    /// Above this, a client's frames are left in its socket until the reader has taken some.
    static constexpr std::size_t unsent_bytes = 64 * kibibyte;
};

}  // namespace ecsd::net
