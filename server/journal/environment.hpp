#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "base/random_id.hpp"
#include "journal/disk/disk.hpp"
#include "journal/files/format.hpp"
#include "log/log.hpp"

namespace ecsd::journal {

/// Does the waiting for the disk somewhere other than the world's thread. Each `done` is called
/// later, on the world's thread.
class Scheduler {
public:
    /// Work in one lane runs in order. No commit waits behind a chore, and neither waits behind
    /// compression, or behind what is read for replicas.
    enum class Lane : std::uint8_t { commits, chores, compression, replicas };

    virtual ~Scheduler() = default;

    virtual void post(Lane lane, std::function<Result<void>()> work,
                      std::function<void(const Result<void>&)> done) = 0;

    /// Runs `work` on the world as it is during this call, however it changes afterwards. All that
    /// comes back is its status, from 0 to 255, or nothing if it crashed or hung. It can use
    /// `disk`, but no file that is already open.
    virtual void fork(const Disk& disk, std::function<int()> work,
                      std::function<void(std::optional<int>)> done) = 0;

    /// Stops what was forked, and returns once all work and every `done` have run.
    virtual void drain() = 0;
};

/// All that the journal takes from outside, so that a test can run it on one thread, the same way
/// each time. The references must outlive the journal.
struct Environment {
    Disk& disk;
    Scheduler& scheduler;
    log::Log& log;
    /// A write or sync has failed. What the disk holds is then unknown, and a second try could
    /// report success falsely, so the journal releases nothing more and the process must end.
    std::function<void(const Error&)> on_failure;

    std::function<WallTime()> wall_clock = [] {
        return std::chrono::time_point_cast<std::chrono::microseconds>(
            std::chrono::system_clock::now());
    };
    std::function<std::chrono::steady_clock::time_point()> steady_clock =
        std::chrono::steady_clock::now;
    std::function<Id()> random = random_id;
};

}  // namespace ecsd::journal
