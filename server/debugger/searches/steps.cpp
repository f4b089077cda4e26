#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "debugger/searches/entity_history.hpp"
#include "history/search_codec.hpp"
#include "replay/moment.hpp"

namespace ecsd::debugger {
namespace {

/// Remembers where the subject last changed.
class LastChange final : public events::Sink {
public:
    explicit LastChange(Sequence start) : sequence(start) {}

    void take(events::Event event) override { sequence = event.heading->sequence; }

    Sequence sequence;
};

/// When a change was made. Nothing if that is not in the journal.
std::optional<WallTime> time_of(const replay::Recording& recording, Sequence sequence) {
    std::optional<WallTime> time;
    if (sequence > recording.oldest().sequence) {
        (void)recording.read_after(Sequence{number(sequence) - 1}, [&](const auto& record) {
            time = record.sequence == sequence ? std::optional{record.time} : std::nullopt;
            return !time;
        });
    }
    return time;
}

class Stepper {
public:
    Stepper(Excerpt& excerpt, const Subject& subject, const Search& search, events::Sink& sink)
        : excerpt_(excerpt),
          search_(search),
          out_(sink, excerpt.sight()),
          last_change_(excerpt.start()),
          trail_(excerpt, subject, last_change_) {}

    Result<void> run() {
        latest_ = start_time();
        const auto approach = [&](const journal::Record& record) -> Result<bool> {
            ECSD_TRY(step_to(record.time));
            latest_ = std::max(latest_, record.time);
            return out_.is_open();
        };
        ECSD_TRY(trail_.walk(approach));
        const WallTime end = end_time();
        ECSD_TRY(step_to(end));
        return trail_.tracker().has_any() ? emit(end) : Result<void>{};
    }

private:
    WallTime start_time() const {
        const Bounds& bounds = excerpt_.bounds();
        if (bounds.since && !excerpt_.is_cut()) {
            return *bounds.since;
        }
        return time_of(excerpt_.recording(), std::max(bounds.first, excerpt_.start()))
            .value_or(excerpt_.player().ledger().time);
    }

    // Whoever asks for the last hour means all of it, even if the world has stood still.
    WallTime end_time() const {
        if (const auto& until = excerpt_.bounds().until) {
            return std::max(latest_, std::min(*until, replay::now()));
        }
        if (!search_.until && replay::duration_in(search_.since.value_or(""))) {
            return std::max(latest_, replay::now());
        }
        return std::max(latest_, time_of(excerpt_.recording(), excerpt_.end()).value_or(latest_));
    }

    /// Emits the steps before `time`. They count from when the subject first exists.
    Result<void> step_to(WallTime time) {
        if (!trail_.tracker().has_any()) {
            if (next_ && *next_ < time) {
                const auto gap = time - *next_ - std::chrono::microseconds{1};
                *next_ += (gap / search_.every + 1) * search_.every;
            }
            return {};
        }
        for (next_ = next_.value_or(latest_); *next_ < time && out_.is_open();
             *next_ += search_.every) {
            ECSD_TRY(emit(*next_));
        }
        return {};
    }

    Result<void> emit(WallTime time) {
        if (++count_ > max_history_steps) {
            return failure(ErrorCode::limit_exceeded,
                           "--every {} gives more than {} steps; take longer steps or a shorter "
                           "range",
                           duration_text(search_.every), max_history_steps);
        }
        out_.introduce({last_change_.sequence, time});
        trail_.tracker().emit_state(out_);
        return {};
    }

    Excerpt& excerpt_;
    const Search& search_;
    Emitter out_;
    LastChange last_change_;
    Trail trail_;
    /// The time of the subject's state.
    WallTime latest_;
    std::optional<WallTime> next_;
    std::uint64_t count_ = 0;
};

}  // namespace

Result<void> run_steps(Excerpt& excerpt, const Subject& subject, const Search& search,
                       events::Sink& sink) {
    return Stepper(excerpt, subject, search, sink).run();
}

}  // namespace ecsd::debugger
