#pragma once

#include <cstddef>
#include <cstdint>

#include "bench/harness/aligned_vector.hpp"
#include "bench/workloads/workload.hpp"

/// What the bare server takes and gives. Nothing in it is checked.
namespace bench::wire {

/// As large as ecsd's.
struct Handle {
    std::uint32_t slot;
    std::uint32_t generation;
};

enum class Verb : std::uint32_t {
    /// Gives every handle, then every position, then every velocity.
    read_all,
    /// Takes handles. Gives their positions, then their velocities.
    get,
    /// Takes handles, positions and velocities. Gives `acknowledgement`.
    set,
};

inline constexpr char acknowledgement[copy_alignment] = "done";

/// Starts each request.
struct Header {
    Verb verb;
    std::uint32_t count;
    char padding[copy_alignment - sizeof verb - sizeof count]{};

    std::size_t request_bytes() const {
        return sizeof(Header) + count * (sizeof(Handle) + (verb == Verb::set ? sizeof(Body) : 0));
    }
};

}  // namespace bench::wire
