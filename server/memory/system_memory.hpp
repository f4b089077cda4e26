#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "base/protocol_limits.hpp"

namespace ecsd::memory {

inline constexpr std::uint64_t least_limit_bytes = 8 * mebibyte;

/// What the system lets this process have.
struct SystemMemory {
    std::uint64_t physical_bytes = 0;
    std::optional<std::uint64_t> cgroup_bytes;
    /// RLIMIT_AS and RLIMIT_DATA.
    std::optional<std::uint64_t> address_space_bytes;
    std::optional<std::uint64_t> data_bytes;

    static SystemMemory read();
};

/// The tightest limit of the process's cgroup and those above it, in version 1 or 2, where
/// `memory.high` counts too. `root` stands for `/`.
std::optional<std::uint64_t> cgroup_limit(const std::filesystem::path& root);

struct SafeLimit {
    std::uint64_t bytes = 0;
    /// Such as `the cgroup's limit of 4 GiB`.
    std::string source;
};

/// The largest `--max-memory` that leaves room for its reserve, and for a snapshot's copy of every
/// page of the world.
SafeLimit safe_limit(const SystemMemory& system);

/// For the log: what the limit is, and why.
std::string explain_limit(std::uint64_t bytes, const SafeLimit& safe);

/// For a child of the server: if memory runs out, the kernel should end this and not the server.
void offer_to_die_first() noexcept;

}  // namespace ecsd::memory
