#include "commands/patience.hpp"

#include <fmt/format.h>

#include "base/duration.hpp"

namespace ecsd::commands {
namespace {

/// Asking after signals and the client takes system calls.
constexpr std::chrono::milliseconds glance_interval{10};

// Bulk work may do this much, in the units of `--max-work`: a few passes over its data.
constexpr std::uint64_t work_per_slot = 16;
constexpr std::uint64_t world_bytes_per_work = 2;
constexpr std::uint64_t work_per_request_byte = 4;

/// Some tenths of a second at the worst.
constexpr std::uint64_t most_unwatched_effort = 1U << 27U;

}  // namespace

void Patience::allow_for_request(std::uint64_t bytes) noexcept {
    allowance_ += bytes * work_per_request_byte * work_weight;
}

bool Patience::lets_run_unwatched(std::uint64_t more) {
    return more <= most_unwatched_effort || terms_.surroundings == nullptr || is_bulk_work(more);
}

void Patience::look() {
    if (terms_.surroundings == nullptr) {
        return;
    }
    const auto now = terms_.surroundings->now();
    if (!start_) {
        start_ = now;
        next_glance_ = now + glance_interval;
    }
    if (now >= next_glance_) {
        next_glance_ = now + glance_interval;
        if (terms_.surroundings->is_stopping()) {
            give_up(GivenUp::Reason::stopping, "was given up, since the server is stopping");
        }
        if (terms_.only_reads && terms_.surroundings->has_client_gone()) {
            give_up(GivenUp::Reason::client_gone, "was given up, since its client has gone");
        }
    }
    if (now - *start_ >= terms_.time_limit && !is_bulk_work()) {
        give_up(GivenUp::Reason::out_of_time,
                fmt::format("has run for {} (--max-request-time); do less at once",
                            duration_text(terms_.time_limit)));
    }
}

// A transaction frees nothing before it ends, so the world measures no less than it did at first.
bool Patience::is_bulk_work(std::uint64_t more) {
    if (is_excused_ || !terms_.spares_bulk_work) {
        return is_excused_;
    }
    if (effort() + more > allowance_ + world_allowance_) {
        world_allowance_ = work_weight * (world_.entities().slot_count() * work_per_slot +
                                          world_.memory_bytes() / world_bytes_per_work);
    }
    return effort() + more <= allowance_ + world_allowance_;
}

void Patience::give_up(GivenUp::Reason reason, std::string_view why) {
    has_given_up_ = true;
    throw GivenUp(reason, fmt::format("{} {}", terms_.what, why));
}

}  // namespace ecsd::commands
