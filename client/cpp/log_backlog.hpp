#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include <ecsd/log_lines.hpp>

#include "base/protocol_limits.hpp"

namespace ecsd::detail {

/// Followed lines that have arrived and not been taken. Past its limit it drops the oldest, and
/// counts them as missed.
class LogBacklog {
public:
    static constexpr std::size_t max_bytes = 16 * mebibyte;

    void add(LogLines arrived);

    bool has_news() const { return missed_ != 0 || !lines_.empty(); }

    /// The number of the first line that has not arrived.
    std::uint64_t next() const { return next_; }

    LogLines take();

    /// Forgets what an earlier `read_log` followed.
    void restart(std::uint64_t next);

private:
    std::deque<LogLine> lines_;
    std::size_t bytes_ = 0;
    std::uint64_t missed_ = 0;
    std::uint64_t next_ = 0;
};

}  // namespace ecsd::detail
