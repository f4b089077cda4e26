#pragma once

#include <cstdint>

#include "protocol_limits.hpp"
#include "transaction.hpp"

namespace ecsd::commands {

/// What one request may ask for. docs/limits.md gives the flags.
struct Limits {
    std::uint64_t entities = world::Limits{}.entities;
    std::uint64_t tables = world::Limits{}.tables;
    /// Holds separately for a request's frames, what they decode to, and what it changes.
    std::uint64_t request_bytes = 4 * gibibyte;
    std::uint64_t reply_bytes = 4 * gibibyte;
    std::uint64_t commands = 10'000'000;
    /// Rows visited, times the tests or columns for each. It bounds how long others must wait.
    std::uint64_t work = 10'000'000'000;
};

}  // namespace ecsd::commands
