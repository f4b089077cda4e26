#include "simulation/cluster/site.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "simulation/machine.hpp"
#include "support/catch.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::simulation {

using namespace std::chrono_literals;

Site::Site(Trace& trace, Timeline& timeline, std::string address, Surroundings surroundings)
    : drive(trace, timeline, "member"),
      trace_(trace),
      random_(trace.random),
      timeline_(timeline),
      address_(std::move(address)),
      surroundings_(std::move(surroundings)),
      settings_(random_settings(random_)),
      percent_(random_.pick(std::array{60, 95, 100, 100, 105, 150})) {
    clock_.wall += (random_.below(5) - 2) * 1h;
    clock_.steady += random_.below(1000) * 1h;
}

void Site::start() {
    const auto discard = [this] {
        end_process();
        coordinator_ = std::make_unique<FakeCoordinator>(surroundings_.etcd);
        coordinator_->is_cut_off = troubles.cut_from_etcd > 0;
        coordinator_->fate = [this](EtcdCall call) { return choose_fate(call); };
        server_ = std::make_unique<Server>(clock_);
    };
    drive.boot(discard, [this] { return open(); });
}

Result<void> Site::open() {
    auto opened = cluster::Member::open(
        drive.environment(server_->log, clock_), settings_, replica_limits_for(settings_),
        {.name = std::string(FakeEtcd::cluster_name)}, server_->store, *coordinator_);
    ECSD_TRY(opened);
    const std::shared_ptr<cluster::Member> member = std::move(*opened);
    member_ = member.get();
    witness_.emplace(server_->store.history(), timeline_).is_deposed = [this] {
        INFO("only a leader makes changes");
        REQUIRE(member_->is_serving());
        const bool is_deposed = surroundings_.is_superseded(term_);
        trace_.count("deposed leader makes a change", is_deposed);
        return is_deposed;
    };
    server_->serve(witness_->history(), member, 0, [this] { return witness_->occasion(); });
    net::serve_member(server_->service(), *member);
    member->events.on_new_epoch = [this, tell_service = member->events.on_new_epoch] {
        tell_service();
        term_ = member_->status().term;
    };
    member->events.on_stop = [this](const Error& why) { drive.give_up(why); };
    member->start(address_);
    id_ = member->status().member;
    return {};
}

void Site::end_process() {
    uplink_.hang_up();
    if (server_) {
        server_->finish();
    }
    if (coordinator_ && !is_closed_) {
        coordinator_->is_cut_off = true;
    }
    member_ = nullptr;
    server_ = nullptr;
    coordinator_ = nullptr;
    is_leaving_ = has_left_ = is_closed_ = false;
}

void Site::wipe() {
    drive.wipe();
    id_ = {};
    is_put_back = false;
}

void Site::mend() {
    drive.mend();
    is_mended_ = true;
}

void Site::pass(std::chrono::microseconds time) {
    clock_.advance(time * percent_ / 100);
}

void Site::act() {
    if (!is_up() || troubles.paused > 0) {
        return;
    }
    const auto choice = random_.below(16);
    if (choice == 0) {
        run_coordinator();
    } else if (troubles.busy > 0) {
        return;
    } else if (choice < 3) {
        run_timers();
    } else if (choice < 7) {
        for (int left = random_.below(5); left > 0 && troubles.stuck_disk == 0; --left) {
            drive.work();
        }
    } else if (choice < 11 && !member_->replica().leader().empty()) {
        move_link();
    } else {
        // The timeline must hear of a new leader before any request runs.
        const bool was_serving = member_->is_serving();
        for (int left = random_.below(12); left > 0 && member_->is_serving() == was_serving;
             --left) {
            server_->move(random_);
        }
    }
    drive.rest();
}

void Site::run_coordinator() {
    coordinator_->is_cut_off = troubles.cut_from_etcd > 0;
    coordinator_->run();
}

void Site::run_timers() {
    if (server_->is_stopping()) {
        if (!server_->has_connections() || random_.one_in(50)) {
            close();
        }
    } else if (has_left_) {
        uplink_.hang_up();
        server_->begin_stop();
    } else if (coordinator_->deliver()) {
        if (member_->world() == Id{}) {
            id_ = member_->status().member;
        }
        server_->after_turn();
    } else if (clock_.steady >= next_tick_) {
        next_tick_ = clock_.steady + cluster::timing::tick;
        member_->tick();
        server_->after_turn();
    } else if (random_.one_in(3)) {
        server_->run_timers(random_);
        uplink_.run_timer(clock_.steady);
        if (member_->replica().leader().empty()) {
            uplink_.hang_up();
        }
    }
}

void Site::move_link() {
    if (!uplink_.is_open() && !has_left_ && clock_.steady >= next_dial_) {
        next_dial_ = clock_.steady + 50ms;
        replication::Replica& replica = member_->replica();
        uplink_.open(replica, *server_, surroundings_.dial(replica.leader()));
    }
    for (int left = random_.below(4); left > 0; --left) {
        uplink_.move(random_);
    }
}

EtcdFate Site::choose_fate(EtcdCall call) {
    const auto up_to = [&](EtcdFate::Delay most) {
        return EtcdFate::Delay{random_.below(most.count())};
    };
    // A swap is rare, and matters most.
    const bool is_swap = call == EtcdCall::swap;
    if (is_mended_ || !random_.one_in(troubles.flaky_etcd > 0 ? 2 : is_swap ? 6 : 200)) {
        return {};
    }
    switch (random_.below(5)) {
        case 0:
            trace_.count("request to etcd lost");
            return {.loses_request = true};
        case 1:
            trace_.count(is_swap ? "reply to a swap lost" : "reply from etcd lost");
            return {.loses_reply = true};
        case 2:
            trace_.count("late swap", is_swap);
            return {.request_delay = cluster::Coordinator::call_timeout + up_to(4s)};
        case 3:
            trace_.count("swap repeated", is_swap);
            return {.repeat_delay = up_to(5s)};
        default:
            return {.request_delay = up_to(400ms), .reply_delay = up_to(800ms)};
    }
}

bool Site::has_synced(WorldPosition position) const {
    return member_->includes(position) &&
           member_->replica().journal()->synced().sequence >= position.sequence;
}

cluster::JournalEnd Site::end() const {
    const auto* journal = member_->replica().journal();
    return journal != nullptr ? cluster::JournalEnd{journal->ledger().term, journal->ledger().index}
                              : cluster::JournalEnd{};
}

bool Site::has_kept_marks_of(const Site& other) const {
    const auto own = member_->stats().value().marks;
    const auto others = other.member_->stats().value().marks;
    return std::ranges::all_of(others, [&](const commands::MarkInfo& mark) {
        const auto found = std::ranges::find(own, mark.label, &commands::MarkInfo::label);
        return !mark.kept ||
               (found != own.end() && found->kept && found->sequence == mark.sequence);
    });
}

void Site::terminate() {
    if (is_awake() && !std::exchange(is_leaving_, true)) {
        trace_.count(member_->is_serving() ? "leader terminated" : "follower terminated");
        member_->leave([this] { has_left_ = true; });
    }
}

void Site::close() {
    uplink_.hang_up();
    server_->finish();
    if (const auto closed = member_->close(); !closed) {
        drive.give_up(closed.error());
    }
    is_closed_ = true;
}

void Site::finish() {
    INFO(address_);
    const auto& store = server_->store;
    timeline_.check_hash(timeline_.newest(), world::state_hash(store.world()));
    try {
        close();
    } catch (const FakeDisk::Crash&) {
        return;  // It has only now heard of an earlier failure.
    }
    drive.check_replay(store.sequence());
}

}  // namespace ecsd::test::simulation
