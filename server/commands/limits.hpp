#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "base/nesting_limit.hpp"
#include "base/protocol_limits.hpp"
#include "memory/memory_limit.hpp"
#include "world/transaction/transaction.hpp"

namespace ecsd::commands {

/// What one request may ask for. docs/reference/limits.md gives the flags.
struct Limits {
    std::uint64_t entities = world::Limits{}.entities;
    std::uint64_t tables = world::Limits{}.tables;
    /// Holds separately for a request's frames, what they decode to, and what it changes.
    std::uint64_t request_bytes = 4 * gibibyte;
    std::uint64_t reply_bytes = 4 * gibibyte;
    std::uint64_t commands = 10'000'000;
    /// Rows visited, times the tests or columns for each.
    std::uint64_t work = 10'000'000'000;
    /// Of one aggregate.
    std::uint64_t groups = 10'000'000;
    std::uint64_t name_bytes = max_entity_name_bytes;
    std::uint64_t collection_bytes = max_collection_bytes;
    /// Of a document's tables, and of an expression.
    std::uint64_t nesting = max_document_depth;
    std::uint64_t memory_bytes = memory::unlimited;
    /// For all but bulk work. It bounds how long others must wait.
    std::chrono::microseconds time = std::chrono::seconds{5};
    /// So that no record of an expiry, and no pause for one, grows with the world.
    std::uint64_t expired_at_once = 65'536;

    /// A request or a watch's update that takes this long is logged.
    std::chrono::microseconds slow_time() const noexcept {
        return std::min<std::chrono::microseconds>(time, std::chrono::seconds{1});
    }
    NestingLimit nesting_limit() const noexcept { return {nesting, " (--max-nesting)"}; }
};

static_assert(max_document_depth == max_expression_depth, "one flag limits both");

}  // namespace ecsd::commands
