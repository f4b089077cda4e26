#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

namespace ecsd::log {

/// Writes lines to a descriptor without waiting for its reader.
///
/// A line is written at once if there is room, so a crash loses none. Otherwise it joins a backlog,
/// which drops its oldest lines and later says how many. There is no thread, so a fork is safe.
class Outlet {
public:
    static constexpr std::size_t max_backlog_bytes = std::size_t{1024} * 1024;
    /// For the backlog, before the program exits.
    static constexpr std::chrono::seconds last_wait{2};

    /// Neither closes `descriptor` nor changes its flags, which other processes may share.
    explicit Outlet(int descriptor);
    Outlet(const Outlet&) = delete;
    Outlet& operator=(const Outlet&) = delete;
    ~Outlet();

    /// `line` has its end.
    void write(std::string line);

    /// Writes the backlog, until the reader has taken nothing for as long as `patience`.
    void drain(std::chrono::milliseconds patience);

private:
    bool take_next_line();

    int descriptor_;
    /// The same terminal or pipe, opened so that it never blocks; or -1.
    int reopened_ = -1;
    /// What is left of the line that is being written.
    std::string unwritten_;
    std::deque<std::string> backlog_;
    std::size_t backlog_bytes_ = 0;
    std::uint64_t dropped_lines_ = 0;
};

}  // namespace ecsd::log
