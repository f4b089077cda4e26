#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "debugger/inquiry.hpp"
#include "debugger/rights/past_sight.hpp"
#include "debugger/sample_notes.hpp"
#include "journal/files/interest.hpp"
#include "replay/player.hpp"

namespace ecsd::debugger {

/// What `--since` and `--until` ask for.
struct Bounds {
    /// The moment that `--since` names. It is after an excerpt's start if it names a request.
    Sequence first{};
    Sequence last{UINT64_MAX};
    /// Where they were given as times.
    std::optional<WallTime> since{};
    std::optional<WallTime> until{};

    /// Whether a start of the server or a mark is within them.
    bool include(Sequence sequence, WallTime time) const {
        return first <= sequence && sequence <= last && since.value_or(time) <= time &&
               time <= until.value_or(time);
    }
};

/// The part of a history that a search asks for, and a player that stands just before it. A range
/// that reaches into pruned history is cut to what is kept.
class Excerpt {
public:
    /// It returns false to stop.
    using Visit = std::function<Result<bool>(const journal::Record&)>;

    /// `start`, which must be in the journal, takes the place of `--since`.
    static Result<std::unique_ptr<Excerpt>> open(const Inquiry& inquiry,
                                                 std::optional<Sequence> start = {});

    explicit Excerpt(const replay::Recording& recording)
        : recording_(recording), player_(recording_, store_), sample_notes_(recording) {}

    const replay::Recording& recording() const noexcept { return recording_; }
    replay::Player& player() noexcept { return player_; }
    const world::World& world() const noexcept { return store_.world(); }
    /// What the inquiry's token may see of it.
    const PastSight& sight() const noexcept { return sight_; }

    /// Its requests are those after `start`, up to and with `end`.
    Sequence start() const noexcept { return start_; }
    Sequence end() const noexcept { return end_; }
    const Bounds& bounds() const noexcept { return bounds_; }
    bool is_cut() const noexcept { return is_cut_; }

    /// Becomes a part of what it was when it was opened, and moves the player to its start.
    Result<void> move_to(Sequence start, Sequence end);

    /// Only for `find` does the player read samples of its own accord. This gives it those of the
    /// start.
    Result<void> load_samples();
    SampleNotes& sample_notes() noexcept { return sample_notes_; }

    /// Says so if the range was cut.
    void warn_if_cut() const;

    /// Visits its records, and perhaps some around it that are not changes. The player stays.
    Result<void> read(const Visit& visit, const journal::Interest* interest = nullptr) const;

    /// The damage, if that and not `--until` is what ends it.
    Result<void> check_end() const;

private:
    Result<void> choose_end(const Inquiry& inquiry);
    Result<void> choose_start(const Inquiry& inquiry);

    const replay::Recording& recording_;
    replay::OfflineStore store_;
    replay::Player player_;
    PastSight sight_;
    SampleNotes sample_notes_;
    bool has_samples_ = false;

    Sequence start_{};
    Sequence end_{};
    Bounds bounds_;
    bool is_cut_ = false;
    bool is_open_ended_ = false;
};

}  // namespace ecsd::debugger
