#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "journal/journal.hpp"
#include "replication/leader/source.hpp"
#include "simulation/server.hpp"
#include "simulation/witness.hpp"
#include "support/fake_disk/fake_disk.hpp"
#include "support/fake_disk/manual_scheduler.hpp"

namespace ecsd::test::simulation {

/// So small that a few requests fill a segment, wait for the disk, snapshot and prune.
journal::Settings random_settings(Random& random);

/// As small as those, so that a replica often has to read from the disk.
replication::Limits replica_limits_for(const journal::Settings& settings);

/// True if it has just reached 0.
bool counts_down(int& steps);

/// A disk and a clock, and the server that runs on them from one start to the next.
///
/// When the process dies, `FakeDisk::Crash` is thrown from wherever it is. Call `restart` then.
class Machine {
public:
    Machine(Trace& trace, Timeline& timeline);

    Server& server() { return *server_; }
    Sequence synced() const { return history_->journal->synced().sequence; }
    Files files() const { return disk_->files(); }

    /// Lets the journal's threads, or a snapshot's child, get a little further.
    void work();
    /// Breaks something, or sets it up to break soon.
    void cause_fault();
    /// Until the next fault, everything works.
    void mend();

    /// Ends a clean stop. False if the journal could not be sealed.
    bool close();
    /// The process has gone. It may lose power too, and die again as it recovers.
    void restart();

    FakeClock clock;

private:
    /// What the server's store refers to.
    struct History {
        std::unique_ptr<journal::Journal> journal;
        Witness witness;
        replication::Source source;
    };

    void replace_disk(std::unique_ptr<FakeDisk> disk);
    void before_step(const FakeDisk::Step& step);
    bool fails(const FakeDisk::Step& step);
    bool start();
    void lose_process();

    Trace& trace_;
    Random& random_;
    Timeline& timeline_;
    journal::Settings settings_;
    bool copies_on_write_;
    /// For each start, once the schema is safe.
    journal::SyncMode later_sync_;

    std::unique_ptr<FakeDisk> disk_;
    std::unique_ptr<Server> server_;
    std::unique_ptr<ManualScheduler> scheduler_;
    /// Null while it recovers.
    History* history_ = nullptr;

    /// Each counts steps of the disk, and strikes at 1.
    int steps_to_crash_ = 0;
    int steps_to_failure_ = 0;
    bool crashes_in_snapshot_ = false;
    /// Since the last start.
    bool has_failed_step_ = false;
    int idle_works_ = 0;
    int works_while_full_ = 0;
    /// Those at which the disk had no room for the record of a new epoch.
    std::vector<WorldPosition> unrecorded_starts_;
};

}  // namespace ecsd::test::simulation
