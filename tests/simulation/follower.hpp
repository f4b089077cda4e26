#pragma once

#include <memory>
#include <optional>

#include "replication/replica/link.hpp"
#include "simulation/machine.hpp"
#include "simulation/onlooker.hpp"
#include "simulation/server.hpp"
#include "simulation/timeline.hpp"
#include "support/fake_disk/fake_disk.hpp"
#include "support/fake_disk/manual_scheduler.hpp"

namespace ecsd::test::simulation {

/// A replica on a machine of its own, with a watcher. It breaks and restarts by itself.
class Follower {
public:
    Follower(Trace& trace, Timeline& timeline, FakeClock& clock);

    /// Lets its link, its disk or its watcher do one thing.
    void act(Machine& leader);
    /// Breaks something, or sets it up to break soon.
    void cause_fault();
    void mend();
    /// The leader's process has gone.
    void lose_leader();

    /// Whether it shows all that the leader does, sampled values too.
    bool is_level_with(const Server& leader) const;
    /// Stops cleanly, and checks what its directory replays to.
    void finish();

private:
    void step();
    void move_link();
    void hang_up();
    void check();
    void restart();
    bool start();

    Trace& trace_;
    Random& random_;
    Timeline& timeline_;
    FakeClock& clock_;
    journal::Settings settings_;

    std::unique_ptr<FakeDisk> disk_ = std::make_unique<FakeDisk>();
    std::unique_ptr<ManualScheduler> scheduler_;
    std::unique_ptr<Server> server_;
    replication::Replica* replica_ = nullptr;
    std::shared_ptr<Socket> socket_;
    std::optional<replication::Link> link_;
    bool is_woken_ = false;
    net::Instant next_upkeep_;
    Onlooker onlooker_{trace_, timeline_};

    std::optional<Sequence> checked_;
    /// Each counts down, and strikes at 1.
    int steps_to_crash_ = 0;
    int steps_to_failure_ = 0;
    int acts_while_full_ = 0;
    int acts_while_away_ = 0;
    /// Since the last start.
    bool has_failed_step_ = false;
    bool crashes_in_seed_ = false;
};

}  // namespace ecsd::test::simulation
