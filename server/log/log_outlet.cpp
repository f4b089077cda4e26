#include "log/log_outlet.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/log_text.hpp"

namespace ecsd::log {

// Polling is enough for a socket, and for a pipe with one writer. A terminal that polls as writable
// may have room for only part of a line.
Outlet::Outlet(int descriptor) : descriptor_(descriptor) {
    struct stat status{};
    if (isatty(descriptor) == 1 || (fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode))) {
        reopened_ = open(fmt::format("/proc/self/fd/{}", descriptor).c_str(),
                         O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        descriptor_ = reopened_ >= 0 ? reopened_ : descriptor;
    }
}

Outlet::~Outlet() {
    if (reopened_ >= 0) {
        close(reopened_);
    }
}

void Outlet::write(std::string line) {
    backlog_bytes_ += backlog_.emplace_back(std::move(line)).size();
    drain({});
    for (; backlog_bytes_ > max_backlog_bytes; ++dropped_lines_) {
        backlog_bytes_ -= backlog_.front().size();
        backlog_.pop_front();
    }
}

void Outlet::drain(std::chrono::milliseconds patience) {
    using Clock = std::chrono::steady_clock;
    auto deadline = Clock::now() + patience;
    while (!unwritten_.empty() || take_next_line()) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
        pollfd room{descriptor_, POLLOUT, 0};
        if (poll(&room, 1, std::max(static_cast<int>(left.count()), 0)) <= 0) {
            return;
        }
        const auto count = ::write(descriptor_, unwritten_.data(),
                                   std::min<std::size_t>(unwritten_.size(), PIPE_BUF));
        if (count > 0) {
            unwritten_.erase(0, count);
            deadline = Clock::now() + patience;
        } else if (errno != EAGAIN && errno != EINTR) {
            unwritten_.clear();  // The reader has gone, or the disk is full.
        } else if (left.count() <= 0) {
            return;
        }
    }
}

bool Outlet::take_next_line() {
    if (dropped_lines_ > 0) {
        unwritten_ = printable_line(
            std::chrono::system_clock::now(), Level::warn, "ecsd",
            fmt::format(
                "dropped {} of the log's lines here, since standard error was not being read",
                dropped_lines_));
        dropped_lines_ = 0;
    } else if (!backlog_.empty()) {
        unwritten_ = std::move(backlog_.front());
        backlog_bytes_ -= unwritten_.size();
        backlog_.pop_front();
    }
    return !unwritten_.empty();
}

}  // namespace ecsd::log
