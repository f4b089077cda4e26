// The parts of Cluster that let its machines and clients take turns.

#include "simulation/cluster/cluster.hpp"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "simulation/machine.hpp"
#include "support/catch.hpp"
#include "support/model/model_components.hpp"

namespace ecsd::test::simulation {
namespace {

using namespace std::chrono_literals;

constexpr int episodes = 5;
/// Enough for a few round trips between members.
constexpr int steps_per_tick = 200;
/// For a healthy cluster. It allows for a slow clock, and for ticks that come late.
constexpr auto longest_failover = 8s;
constexpr auto longest_settling = 90s;

}  // namespace

Cluster::Cluster(Trace& trace) : trace_(trace), random_(trace.random), timeline_(trace) {
    etcd_.on_swap = [this](const cluster::View& view) { note_swap(view.record.value()); };
    for (std::size_t i = 0; i < size; ++i) {
        sites_.emplace_back(
            trace, timeline_, fmt::format("site{}:1", i),
            Site::Surroundings{etcd_,
                               [this, i](std::string_view address) { return dial(i, address); },
                               [this](std::uint64_t term) { return term < term_; }});
    }
    for (std::uint64_t number = 1; number <= 3; ++number) {
        guests_.push_back({Client(trace, timeline_, number), &any_site()});
    }
    if (random_.one_in(3)) {
        replica_.emplace(trace, timeline_, clock_);
    }
}

void Cluster::run() {
    // Now and then the faults begin while the cluster is still being founded.
    wait(random_.one_in(4) ? 2s : 4s);
    for (int episode = 0; episode < episodes; ++episode) {
        take_copies();
        eager_steps_ = 900;
        take_steps(random_.below(900));
        for (int left = 1 + random_.below(2); left > 0; --left) {
            cause_fault();
            take_steps(random_.below(300));
        }
        wait(random_.pick(std::array{300ms, 2000ms, 4000ms, 6000ms}));
    }
    settle();
    if (random_.one_in(3)) {
        fail_over_in_time();
        settle();
    }
    if (replica_) {
        replica_->finish();
    }
    timeline_.check_store(leader_->server().store);
    for (Site& site : sites_) {
        site.finish();
    }
}

void Cluster::wait(Duration time) {
    for (const auto end = clock_.steady + time; clock_.steady < end;) {
        take_steps(steps_per_tick);
        pass(random_.pick(std::array{50ms, 150ms, 200ms}));
    }
}

void Cluster::take_steps(int count) {
    for (; count > 0; --count) {
        step();
    }
}

void Cluster::step() {
    counts_down(eager_steps_);
    if (counts_down(steps_to_fault_)) {
        cause_fault();
    }
    try {
        act();
    } catch (const FakeDisk::Crash&) {
        REQUIRE(std::ranges::any_of(sites_, &Site::has_ended));
    }
    for (Site& site : sites_) {
        if (site.has_ended()) {
            bury(site);
        }
        if (!site.is_up() && site.troubles.down == 0) {
            site.start();
            check_copies();
        }
        site.is_put_back =
            site.is_put_back && (!site.is_up() || site.member().is_in_doubt() ||
                                 !site.has_synced({epoch_, Sequence{timeline_.promised()}}));
    }
    note_leader();
}

void Cluster::act() {
    const auto choice = random_.below(32);
    if (!events_.empty() && (is_mended_ || events_.begin()->first <= clock_.steady)) {
        events_.extract(events_.begin()).mapped()();
    } else if (choice < 20) {
        // It has the most to do.
        likely_leader().act();
    } else if (choice < 28) {
        act(guests_[random_.below(guests_.size())]);
    } else if (choice == 28) {
        pass(random_.below(4) * 250us);
        if (mover_ && !mover_->act(std::max(term_, terminated_term_))) {
            mover_.reset();
        }
    } else if (replica_) {
        Site& site = likely_leader();
        replica_->act(site.is_awake() && random_.one_in(8) ? &site.server() : nullptr);
    }
}

Site& Cluster::likely_leader() {
    return leader_ != nullptr && random_.one_in(4) ? *leader_ : any_site();
}

void Cluster::act(Guest& guest) {
    if (!guest.client.is_connected()) {
        guest.site = &likely_leader();
        if (!guest.site->is_awake() ||
            !random_.one_in(guest.site->member().is_serving() ? 1 : 20)) {
            return;
        }
    }
    // A leader that is asleep is worth asking once it has missed something.
    const bool is_outdated = number(guest.site->server().store.sequence()) < timeline_.shown();
    const bool is_busy = !is_mended_ && (guest.site->is_awake() || is_outdated) &&
                         random_.one_in(eager_steps_ > 0 ? 4 : 200);
    // Most only read there, since a write would hold up all later answers.
    const bool only_reads = is_outdated && &guest != &guests_.front();
    if (is_busy && only_reads) {
        guest.client.offer({{model::Hash{}}});
    }
    // Pruning then forces a seed on the member that is away.
    if (is_busy && !is_outdated && record_.in_sync.size() < size && random_.one_in(8)) {
        guest.client.offer({.other = watching::Snapshot{}});
    }
    guest.client.act(guest.site->server(), is_busy && !only_reads);
    // Some stay with a leader that is silent or deposed, and some look for another.
    if (!is_mended_ && guest.site != leader_ && random_.one_in(only_reads ? 2000 : 400)) {
        guest.client.drop();
    }
}

void Cluster::pass(Duration time) {
    clock_.advance(time);
    for (Site& site : sites_) {
        site.pass(time);
    }
}

std::shared_ptr<Socket> Cluster::dial(std::size_t from, std::string_view address) {
    const auto site = std::ranges::find(sites_, address, &Site::address);
    REQUIRE(site != sites_.end());
    const auto to = static_cast<std::size_t>(site - sites_.begin());
    const auto socket = site->is_awake() ? site->server().accept() : nullptr;
    if (socket) {
        socket->to_server.partitions = &partitions_.at(from).at(to);
        socket->to_client.partitions = &partitions_.at(to).at(from);
    }
    return socket;
}

void Cluster::bury(Site& site) {
    trace_.count("member dies in a takeover",
                 record_.term > term_ && record_.leader.id == site.id());
    for (Guest& guest : guests_) {
        if (guest.site == &site) {
            guest.client.lose_server(site.server());
        }
    }
    site.end_process();
    if (!is_mended_) {
        suffer(site.troubles.down, any_duration());
        lay_ambush(site);
    }
}

void Cluster::fail_over_in_time() {
    Site& old = *leader_;
    auto& troubles = old.troubles;
    int& trouble =
        *random_.pick(std::array{&troubles.paused, &troubles.down, &troubles.stuck_disk});
    ++trouble;
    if (troubles.down > 0) {
        bury(old);
    }
    // A disk is not known to be stuck until it has something to sync.
    guests_.front().client.offer({{model::Define{{model::tag("sim.Tag5")}}}});

    const auto end = clock_.steady + longest_failover * (troubles.stuck_disk > 0 ? 3 : 1);
    while (leader_ == &old || leader_->member().refusal() != nullptr) {
        REQUIRE(clock_.steady < end);
        wait(50ms);
    }
    trace_.count(troubles.stuck_disk > 0 ? "timed failover from a stuck disk" : "timed failover");
    --trouble;
}

void Cluster::settle() {
    mend();
    wait(200ms);
    for (const auto end = clock_.steady + longest_settling; !what_is_unsettled().empty();
         wait(200ms)) {
        if (clock_.steady < end) {
            recover_if_asked();
            continue;
        }
        std::string problems;
        for (const Site& site : sites_) {
            const auto status = site.member().status();
            problems +=
                fmt::format("\n{} has term {} and sequence {}: {}", site.address(), status.term,
                            number(site.server().store.sequence()), status.problem);
        }
        FAIL("the cluster does not recover: " << what_is_unsettled() << problems);
    }
    is_record_old_ = false;
}

void Cluster::recover_if_asked() {
    const auto asks = [](const Site& site) {
        return site.member().status().problem.find("recover") != std::string::npos;
    };
    if (mover_ || (!is_record_old_ && has_all_disks()) ||
        !std::ranges::all_of(sites_, &Site::is_awake) || std::ranges::none_of(sites_, asks)) {
        return;
    }
    const auto rank = [](const Site& site) {
        return std::pair{site.end(), site.member().activity() == cluster::Activity::leading};
    };
    mover_.emplace(trace_, std::ranges::max_element(sites_, {}, rank)->server());
}

std::string Cluster::what_is_unsettled() {
    if (leader_ == nullptr || term_ != record_.term || leader_->member().refusal() != nullptr) {
        return "no leader takes writes";
    }
    const Server& leader = leader_->server();
    for (const Site& site : sites_) {
        if (site.is_leaving()) {
            return site.address() + " is still stopping";
        }
        if (std::ranges::count(record_.in_sync, site.id(), &cluster::Seat::id) == 0) {
            return site.address() + " is not in sync";
        }
        if (!timeline_.are_level(site.server().store, leader.store)) {
            return site.address() + " differs from the leader";
        }
        if (site.member().is_in_doubt() || !site.member().status().problem.empty()) {
            return site.address() + " could not take over";
        }
        if (!site.has_kept_marks_of(*leader_)) {
            return site.address() + " lacks a kept mark";
        }
    }
    if (record_.in_sync.size() != size) {
        return "a member that has gone is still in sync";
    }
    if (replica_ && !replica_->is_level_with(leader)) {
        return "the replica differs from the leader";
    }
    const auto is_settled = [](Guest& guest) { return guest.client.is_settled(); };
    return !mover_ && std::ranges::all_of(guests_, is_settled) ? "" : "a client is still waiting";
}

}  // namespace ecsd::test::simulation
