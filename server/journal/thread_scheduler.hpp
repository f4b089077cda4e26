#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "journal/environment.hpp"

namespace ecsd::journal {

/// A thread for each lane, and a child process for what is forked.
class ThreadScheduler final : public Scheduler {
public:
    /// A child that takes longer is taken to hang, and is killed.
    static constexpr std::chrono::minutes child_timeout{30};

    ThreadScheduler();
    ThreadScheduler(const ThreadScheduler&) = delete;
    ThreadScheduler& operator=(const ThreadScheduler&) = delete;
    /// Waits for work that has begun. No `done` is called.
    ~ThreadScheduler() override;

    /// `notify` is called on another thread, and must have the world's thread call `deliver`.
    /// Without it, only `drain` delivers.
    void on_completion(std::function<void()> notify);

    /// Calls `done` for all work that has finished.
    void deliver();

    void post(Lane lane, std::function<Result<void>()> work,
              std::function<void(const Result<void>&)> done) override;
    void fork(const Disk& disk, std::function<int()> work,
              std::function<void(std::optional<int>)> done) override;
    void drain() override;

private:
    struct Worker {
        std::deque<std::function<void()>> queue;
        std::condition_variable_any wake;
        std::jthread thread;
    };

    void start(Worker& worker);
    void serve(Worker& worker, const std::stop_token& stop);
    void complete(std::function<void()> done);

    std::mutex mutex_;
    std::condition_variable completed_;
    std::deque<std::function<void()>> completions_;
    std::function<void()> notify_;

    // Only the world's thread uses these.
    std::size_t outstanding_ = 0;
    /// Each waits for one child.
    std::list<std::jthread> watchers_;
    std::array<Worker, 4> workers_;
};

}  // namespace ecsd::journal
