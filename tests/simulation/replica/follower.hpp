#pragma once

#include <memory>
#include <optional>

#include "simulation/clients/onlooker.hpp"
#include "simulation/replica/drive.hpp"
#include "simulation/replica/uplink.hpp"
#include "simulation/server.hpp"
#include "simulation/timeline.hpp"

namespace ecsd::test::simulation {

/// A replica on a machine of its own, with a watcher. It breaks and restarts by itself.
class Follower {
public:
    Follower(Trace& trace, Timeline& timeline, const FakeClock& clock);

    /// Lets its link, its disk or its watcher do one thing. It may connect to `leader`.
    void act(Server* leader);
    /// Breaks something, or sets it up to break soon.
    void cause_fault();
    void mend();
    /// The leader's process has gone.
    void lose_leader() { uplink_.sever(random_); }

    Sequence sequence() const { return server_->store.sequence(); }
    /// Whether it shows all that the leader does, sampled values too.
    bool is_level_with(const Server& leader) const;
    /// Stops cleanly, and checks what its directory replays to.
    void finish();

private:
    void step();
    void check();
    void restart();
    Result<void> start();

    Trace& trace_;
    Random& random_;
    Timeline& timeline_;
    const FakeClock& clock_;
    journal::Settings settings_;

    Drive drive_{trace_, timeline_, "replica"};
    std::unique_ptr<Server> server_;
    replication::Replica* replica_ = nullptr;
    Uplink uplink_;
    Onlooker onlooker_{trace_, timeline_};

    std::optional<Sequence> checked_;
    /// Each counts down, and ends at 1.
    int acts_while_full_ = 0;
    int acts_while_away_ = 0;
};

}  // namespace ecsd::test::simulation
