#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "replay/recording.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::replay {

/// What a duration counts back from: the clock of this machine, whichever history is being read.
WallTime now();

/// A duration with its unit, such as `1h30m`. Nothing if the text is anything else.
std::optional<std::chrono::microseconds> duration_in(std::string_view text);

/// An RFC 3339 time, or a duration ago. Nothing if the text is anything else.
std::optional<WallTime> time_in(std::string_view text);

/// The sequence number that a user's text stands for, if it can be reached. The text is a sequence
/// number, a mark's label, or a time as `time_in` reads it, which means the last change at or
/// before it.
///
/// Text that is none of these is an `invalid_argument`; see `Recording::check_reachable` for the
/// other errors.
Result<Sequence> find_moment(const Recording& recording, std::string_view text);

/// The last change at or before `time`.
Result<Sequence> find_moment(const Recording& recording, WallTime time);

/// From one moment to another. The changes in it are those after `since`, up to and with `until`.
struct Period {
    Sequence since{};
    Sequence until{};
};

/// What `--since` and `--until` ask for; by default, the oldest moment and the end. An error names
/// the flag. If `until` is left out and the recording has `damage`, the period ends before that.
Result<Period> find_period(const Recording& recording, const std::optional<std::string>& since,
                           const std::optional<std::string>& until);

}  // namespace ecsd::replay
