#include "simulation/replica/follower.hpp"

#include <utility>

#include "simulation/machine.hpp"
#include "support/catch.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::simulation {

Follower::Follower(Trace& trace, Timeline& timeline, const FakeClock& clock)
    : trace_(trace),
      random_(trace.random),
      timeline_(timeline),
      clock_(clock),
      settings_(random_settings(random_)),
      acts_while_away_(random_.one_in(2) ? random_.below(1500) : 0) {
    restart();
}

void Follower::act(Server* leader) {
    if (counts_down(acts_while_full_)) {
        drive_.make_room();
    }
    counts_down(acts_while_away_);
    if (!uplink_.is_open() && acts_while_away_ == 0 && leader != nullptr) {
        uplink_.open(*replica_, *server_, leader->accept());
    }
    try {
        step();
        drive_.rest();
    } catch (const FakeDisk::Crash&) {
        restart();
    }
    check();
}

void Follower::step() {
    switch (random_.below(6)) {
        case 0:
            server_->run_timers(random_);
            uplink_.run_timer(clock_.steady);
            break;
        case 1:
            onlooker_.act(*server_);
            server_->move(random_);
            server_->move(random_);
            break;
        case 2:
        case 3:
            drive_.work();
            break;
        default:
            uplink_.move(random_);
    }
}

void Follower::check() {
    auto& store = server_->store;
    if (acts_while_full_ > 0 || random_.one_in(16)) {
        const auto status = replica_->status();
        trace_.count("replica paused", status.is_connected && status.problem.ends_with("is full"));
        trace_.count("replica's hash compared", status.hash_checks > 0);
    }
    if (std::exchange(checked_, store.sequence()) == store.sequence()) {
        return;
    }
    INFO("the replica at " << number(store.sequence()));
    timeline_.copy(number(store.sequence()));
    if (random_.one_in(4)) {
        timeline_.check_store(store, Timeline::Samples::older);
    } else {
        timeline_.check_hash(number(store.sequence()), world::state_hash(store.world()));
    }
}

void Follower::cause_fault() {
    switch (random_.below(8)) {
        case 0:
            trace_.count("replica crashes between steps");
            restart();
            break;
        case 1:
        case 2:
            drive_.crash_soon();
            break;
        case 3:
            drive_.fail_soon();
            break;
        case 4:
            drive_.fill();
            acts_while_full_ = 1 + random_.below(900);
            break;
        case 5:
            drive_.crash_near("seed-");
            [[fallthrough]];
        case 6:
            // Long enough, now and then, for the leader to prune what comes next.
            acts_while_away_ = random_.below(1200);
            [[fallthrough]];
        default:
            trace_.count("replica's link dropped", uplink_.is_open());
            lose_leader();
    }
}

void Follower::mend() {
    acts_while_away_ = 0;
    drive_.mend();
}

void Follower::restart() {
    const auto discard = [this] {
        uplink_.hang_up();
        onlooker_.lose_server();
        server_ = std::make_unique<Server>(clock_);
        checked_.reset();
    };
    drive_.boot(discard, [this] { return start(); });
}

Result<void> Follower::start() {
    auto opened = replication::Replica::open(drive_.environment(server_->log, clock_), settings_,
                                             {}, server_->store, "leader");
    ECSD_TRY(opened);
    const std::shared_ptr<replication::Replica> replica = std::move(*opened);
    replica_ = replica.get();
    replica->events.on_stop = [this](const Error& why) { drive_.give_up(why); };
    server_->serve(server_->store.history(), replica, 0, [] { return Occasion{}; });
    net::serve_replica(server_->service(), *replica);
    return {};
}

bool Follower::is_level_with(const Server& leader) const {
    return replica_->is_ready() && timeline_.are_level(server_->store, leader.store);
}

void Follower::finish() {
    uplink_.hang_up();
    server_->finish();
    try {
        static_cast<void>(replica_->close());
    } catch (const FakeDisk::Crash&) {
        return;  // It has only now heard of an earlier failure.
    }
    drive_.check_replay(sequence());
}

}  // namespace ecsd::test::simulation
