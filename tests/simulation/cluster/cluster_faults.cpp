// The parts of Cluster that break things, and mend them.

#include <algorithm>
#include <array>
#include <utility>

#include "simulation/cluster/cluster.hpp"

namespace ecsd::test::simulation {

using namespace std::chrono_literals;

void Cluster::cause_fault() {
    const auto named = std::ranges::find(sites_, record_.leader.address, &Site::address);
    Site& site = named != sites_.end() && random_.one_in(2) ? *named : any_site();
    if (replica_ && random_.one_in(3)) {
        replica_->cause_fault();
    }
    switch (random_.below(14)) {
        case 0:
        case 1:
        case 2:
        case 3:
            break_process(site);
            break;
        case 4:
        case 5:
            break_disk(site);
            break;
        case 6:
        case 7:
        case 8:
        case 9:
            break_network(site);
            break;
        case 10:
            break_etcd(site);
            break;
        case 11:
            put_back(site);
            break;
        case 12:
            put_etcd_back();
            break;
        default:
            after({}, [this] {
                if (!mover_ && leader_ != nullptr && leader_->is_awake()) {
                    const auto successor = random_.one_in(2) ? any_site().address() : "";
                    mover_.emplace(trace_, leader_->server(), successor,
                                   term_ + (successor == leader_->address() ? 0 : 1));
                }
            });
    }
}

void Cluster::break_process(Site& site) {
    switch (random_.below(10)) {
        case 0:
        case 1:
            crash(site);
            break;
        case 2:
            site.drive.crash_soon();
            break;
        case 3:
            trace_.count("all members crash");
            std::ranges::for_each(sites_, [this](Site& each) { crash(each); });
            break;
        case 4:
            after({}, [this, &site] {
                terminated_term_ = record_.leader.id == site.id() ? record_.term : terminated_term_;
                site.terminate();
            });
            break;
        case 5:
            wipe(site);
            break;
        case 6:
            trace_.count("long request");
            suffer(site.troubles.busy, any_duration());
            break;
        default:
            trace_.count(&site == leader_ ? "leader paused" : "follower paused");
            suffer(site.troubles.paused, long_duration());
    }
    lay_ambush(site);
}

void Cluster::lay_ambush(Site& site) {
    if (random_.one_in(2)) {
        site.drive.crash_near(random_.one_in(2) ? "seed-" : "ecsd.member");
    }
}

void Cluster::crash(Site& site) {
    if (site.is_up()) {
        trace_.count("member crashes between steps");
        bury(site);
    }
}

bool Cluster::has_all_disks() const {
    return std::ranges::all_of(record_.in_sync, [&](const cluster::Seat& seat) {
        return std::ranges::count(sites_, seat.id, &Site::id) > 0;
    });
}

bool Cluster::is_whole() const {
    return record_.in_sync.size() >= 2 && has_all_disks() && !is_record_old_ &&
           std::ranges::none_of(sites_, &Site::is_put_back);
}

void Cluster::take_copies() {
    for (Site& site : sites_) {
        if (!site.drive.has_copy() || random_.one_in(3)) {
            site.drive.take_copy();
        }
    }
    if (is_whole() && (!etcd_.has_backup() || random_.one_in(3))) {
        etcd_.save_backup();
    }
}

void Cluster::put_back(Site& site) {
    if (!is_whole() || !site.drive.has_copy()) {
        return;
    }
    trace_.count(&site == leader_ ? "leader put back" : "follower put back");
    // It can do most harm while the others are away.
    for (Site& each : sites_) {
        if (&each == &site || random_.one_in(2)) {
            crash(each);
        }
    }
    site.drive.put_back();
    site.is_put_back = true;
}

void Cluster::put_etcd_back() {
    if (!is_whole() || !etcd_.has_backup()) {
        return;
    }
    is_record_old_ = true;
    ++etcd_outages_;
    etcd_.set_down(true);
    for (Site& site : sites_) {
        if (random_.one_in(2)) {
            crash(site);
        }
    }
    // Longer than `timing::blindness` on the slowest clock.
    after(9s, [this] {
        // A leader that has slept through its own end cannot know of it from an old record.
        const auto has_slept = [&](const Site& site) {
            return site.is_up() && site.member().is_serving() && site.term() < record_.term;
        };
        if (!is_mended_ && std::ranges::none_of(sites_, has_slept)) {
            trace_.count("etcd put back");
            etcd_.restore_backup();
            record_ = etcd_.view().record.value();
        }
        etcd_.set_down(--etcd_outages_ > 0);
    });
}

void Cluster::wipe(Site& site) {
    if (is_whole()) {
        trace_.count(&site == leader_ ? "leader wiped" : "follower wiped");
        crash(site);
        site.wipe();
    }
}

void Cluster::break_disk(Site& site) {
    switch (random_.below(4)) {
        case 0:
            timeline_.has_had_disk_faults = timeline_.has_been_full = true;
            site.drive.fail_soon();
            break;
        case 1:
            trace_.count("full disk");
            timeline_.has_had_disk_faults = timeline_.has_been_full = true;
            site.drive.fill();
            after(any_duration(), [&site] { site.drive.make_room(); });
            break;
        default:
            trace_.count("stuck disk");
            suffer(site.troubles.stuck_disk, long_duration());
    }
}

void Cluster::break_network(Site& site) {
    if (random_.one_in(6)) {
        trace_.count("link dropped");
        site.drop_link();
        guests_[random_.below(guests_.size())].client.drop();
        return;
    }
    const auto time = any_duration();
    const auto own = static_cast<std::size_t>(
        std::ranges::find(sites_, site.address(), &Site::address) - sites_.begin());
    const bool is_both_ways = random_.one_in(2);
    const bool is_outward = random_.one_in(2);
    trace_.count(is_both_ways ? "two-way partition" : "one-way partition");
    const auto first = random_.below(size - 1);
    for (auto left = 1 + random_.below(size - 1); left > 0; --left) {
        const auto other = (own + 1 + (first + left) % (size - 1)) % size;
        if (is_both_ways || is_outward) {
            suffer(partitions_.at(own).at(other), time);
        }
        if (is_both_ways || !is_outward) {
            suffer(partitions_.at(other).at(own), time);
        }
    }
    if (random_.one_in(2)) {
        suffer(site.troubles.cut_from_etcd, time);
    }
}

void Cluster::break_etcd(Site& site) {
    switch (random_.below(4)) {
        case 0:
            trace_.count("etcd down");
            ++etcd_outages_;
            etcd_.set_down(true);
            after(any_duration(), [this] { etcd_.set_down(--etcd_outages_ > 0); });
            break;
        case 1:
            trace_.count("leases expire early");
            etcd_.expire_leases();
            break;
        case 2:
            suffer(site.troubles.cut_from_etcd, any_duration());
            break;
        default:
            for (Site& each : sites_) {
                suffer(each.troubles.flaky_etcd, any_duration());
            }
    }
}

/// From a message that is a little late, to past each of a member's time-outs.
Cluster::Duration Cluster::any_duration() {
    const Duration most = random_.pick(std::array{20ms, 2000ms, 6000ms, 6000ms, 12'000ms});
    return Duration{random_.below(most.count())};
}

void Cluster::suffer(int& trouble, Duration time) {
    ++trouble;
    after(time, [this, &trouble] {
        --trouble;
        eager_steps_ = std::max(eager_steps_, 200);
    });
}

void Cluster::after(Duration time, std::function<void()> event) {
    events_.emplace(clock_.steady + time, std::move(event));
}

void Cluster::mend() {
    is_mended_ = true;
    steps_to_fault_ = 0;
    for (Site& site : sites_) {
        site.mend();
    }
    if (replica_) {
        replica_->mend();
    }
}

}  // namespace ecsd::test::simulation
