#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "journal/environment.hpp"
#include "simulation/timeline.hpp"
#include "support/fake_disk/fake_clock.hpp"
#include "support/fake_disk/fake_disk.hpp"
#include "support/fake_disk/manual_scheduler.hpp"

namespace ecsd::test::simulation {

/// The disk of a replica or a member, the threads that use it, and its faults.
///
/// When the process dies, `FakeDisk::Crash` is thrown from wherever it is.
class Drive {
public:
    /// The names of its events start with `owner`.
    Drive(Trace& trace, Timeline& timeline, std::string owner);

    /// For the process that `boot` is starting.
    journal::Environment environment(log::Log& log, const FakeClock& clock);
    /// The process has gone, and may have lost power. Calls `start` until that succeeds, and
    /// `discard` before each attempt.
    void boot(const std::function<void()>& discard, const std::function<Result<void>()>& start);
    /// Lets the threads get a little further.
    void work();
    /// The process is between two pieces of work.
    void rest() { task_ = {}; }

    void crash_soon();
    /// Soon after it next touches a file that has this in its name.
    void crash_near(std::string_view name) { ambush_ = name; }
    void fail_soon();
    void fill();
    void make_room() { disk_->capacity_bytes = UINT64_MAX; }
    /// Takes a snapshot of its volume.
    void take_copy();
    bool has_copy() const { return copy_.has_value(); }
    /// No process may be using it for these two.
    void wipe();
    void put_back();
    /// From now on, everything works.
    void mend();

    bool has_crashed() const { return has_crashed_; }
    /// Ends the process for an error, which one of these faults must have caused.
    [[noreturn]] void give_up(const Error& error);
    /// After a clean stop, the directory must replay to the model's world at this moment.
    void check_replay(Sequence sequence);

private:
    void replace(std::unique_ptr<FakeDisk> disk);
    void before_step(const FakeDisk::Step& step);
    bool fails();
    void require_cause(const Error& error) const;
    [[noreturn]] void crash();

    Trace& trace_;
    Random& random_;
    Timeline& timeline_;
    std::string owner_;
    std::unique_ptr<FakeDisk> disk_ = std::make_unique<FakeDisk>();
    std::unique_ptr<ManualScheduler> scheduler_;
    std::optional<Files> copy_;

    /// Each counts steps of the disk, and strikes at 1.
    int steps_to_crash_ = 0;
    int steps_to_failure_ = 0;
    std::string_view ambush_;
    /// Such as "in a seed", if the piece of work that is under way has a name.
    std::string_view task_;
    bool is_mended_ = false;

    // Since the last start.
    bool has_failed_step_ = false;
    bool has_crashed_ = false;
};

}  // namespace ecsd::test::simulation
