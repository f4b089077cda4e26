#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include <ecsd/result.hpp>

#include "commands/durability.hpp"
#include "net/readers/launcher.hpp"
#include "net/readers/task.hpp"
#include "wire/frame.hpp"

namespace ecsd::net {

struct Service;

/// One question about the past, from its wait for a place to its last frame. `Readers` makes it.
/// Destroying it cancels it.
class Reader {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// `wake` says that `next` or `is_full` may have changed, and must not call them at once.
    Reader(Service& service, ReaderKind kind, commands::Ticket needed, std::function<void()> wake);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    ReaderKind kind() const noexcept { return kind_; }

    void send(Frame frame);
    bool is_full() const noexcept;

    /// The next frame of the answer, if it is there. An error is the end.
    Result<std::optional<Frame>> next(std::size_t max_bytes);
    /// The answer is complete, and `next` has given all of it.
    bool is_done() const { return process_ && process_->is_done(); }

private:
    friend class Readers;

    bool is_waiting() const noexcept { return !process_ && !failure_; }
    bool is_readable() const;
    /// For how long a past world has had nothing to do. Zero for other kinds.
    Time::duration idle_time(Time now) const;
    Result<void> check_time(Time now) const;

    void start(Launcher& launcher, int directory, std::function<void()> on_gone);
    Result<std::optional<Frame>> read(std::size_t max_bytes);
    void write();
    void fail(Error error);

    Service& service_;
    ReaderKind kind_;
    std::function<void()> wake_;
    /// The last record that it has been, or will be, told of.
    commands::Ticket known_;
    std::unique_ptr<ReaderProcess> process_;
    std::optional<Error> failure_;

    std::deque<Frame> unsent_;
    std::size_t unsent_bytes_ = 0;

    /// When it was asked for and, later, when it was started.
    Time began_;
    Time last_frame_;
    /// The last frame went to the process, and did not come from it.
    bool owes_answer_ = true;
    /// The last `next` gave nothing, so it is not the client that is behind.
    bool is_drained_ = true;
    /// A feed has shown all that it knows of.
    bool wants_news_ = false;
    /// It has done so once, and has let go of the world that it started from.
    bool has_caught_up_ = false;
};

}  // namespace ecsd::net
