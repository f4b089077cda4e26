#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "world/budget.hpp"
#include "world/overseer.hpp"
#include "world/world.hpp"

namespace ecsd::commands {

using Instant = std::chrono::steady_clock::time_point;

/// What work that is taking long asks about the world outside.
class Surroundings {
public:
    virtual ~Surroundings() = default;

    virtual Instant now() = 0;
    virtual bool is_stopping() = 0;
    /// False for a client that may still read, though it sends no more.
    virtual bool has_client_gone() = 0;
};

/// Work was ended before it was done. Like any limit, it leaves the world as it was.
class GivenUp : public world::LimitExceeded {
public:
    enum class Reason : std::uint8_t { out_of_time, stopping, client_gone };

    GivenUp(Reason reason, const std::string& message) : LimitExceeded(message), reason_(reason) {}
    Reason reason() const noexcept { return reason_; }

private:
    Reason reason_;
};

/// Throws `GivenUp` into work that has run out of time, or that nobody is waiting for.
///
/// *Bulk work* has no time limit: its effort is in proportion to its data, which is the world and
/// the request itself. Effort is counted, not timed, so a slow machine refuses no import or export.
class Patience final : public world::Overseer {
public:
    /// The effort of one unit of `--max-work`, and of one byte that is decoded or replied.
    static constexpr std::uint64_t work_weight = 8;
    static constexpr std::uint64_t byte_weight = 1;

    struct Terms {
        /// Without them, there is no limit.
        Surroundings* surroundings = nullptr;
        std::chrono::microseconds time_limit{};
        /// Begins each message.
        std::string_view what = "the request";
        /// A change is made whether or not its client stays for the reply.
        bool only_reads = true;
        bool spares_bulk_work = true;
    };

    Patience(const world::World& world, const Terms& terms) noexcept
        : world_(world), terms_(terms) {}

    /// These add to the work's data.
    void allow_for_request(std::uint64_t bytes) noexcept;
    void allow_for_values(std::uint64_t count) noexcept { allowance_ += count * work_weight; }

    /// The first call's work is bulk work, whatever its effort.
    template <class Work>
    auto excuse_once(Work work) {
        const auto before = effort();
        is_excused_ = !std::exchange(has_excused_, true);
        auto result = work();
        allowance_ += std::exchange(is_excused_, false) ? effort() - before : 0;
        return result;
    }

    /// Whether so much more effort may be spent where nothing can stop it.
    bool lets_run_unwatched(std::uint64_t more);

    bool has_given_up() const noexcept { return has_given_up_; }

private:
    void look() override;
    bool is_bulk_work(std::uint64_t more = 0);
    [[noreturn]] void give_up(GivenUp::Reason reason, std::string_view why);

    const world::World& world_;
    Terms terms_;
    /// The first look, which comes within milliseconds of the real start.
    std::optional<Instant> start_;
    Instant next_glance_;
    std::uint64_t allowance_ = 0;
    std::uint64_t world_allowance_ = 0;
    bool is_excused_ = false;
    bool has_excused_ = false;
    bool has_given_up_ = false;
};

}  // namespace ecsd::commands
