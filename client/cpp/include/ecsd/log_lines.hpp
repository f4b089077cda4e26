#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ecsd {

enum class LogLevel : std::uint8_t { debug, info, warn, error };

/// The enumerator's own name, or `unknown` for a level that is newer than this library.
std::string_view to_string(LogLevel level);

struct LogQuery {
    /// The number of the first line wanted, or 0 for the oldest that is kept.
    std::uint64_t first = 0;
    /// At most this many of the newest lines.
    std::optional<std::uint64_t> tail{};
    /// The least level wanted.
    LogLevel level = LogLevel::debug;
    /// Later lines go to `Client::next_log_lines`, until the next `read_log`.
    bool follow = false;
};

struct LogLine {
    std::uint64_t number = 0;
    std::chrono::sys_time<std::chrono::microseconds> time;
    LogLevel level = LogLevel::info;
    std::string source;
    std::string text;
};

struct LogLines {
    /// How many lines were lost, before or among these, because they were not read in time.
    std::uint64_t missed = 0;
    std::vector<LogLine> lines;
    /// The `LogQuery::first` to resume from.
    std::uint64_t next = 0;
};

}  // namespace ecsd
