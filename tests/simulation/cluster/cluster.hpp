#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "simulation/clients/client.hpp"
#include "simulation/cluster/mover.hpp"
#include "simulation/cluster/site.hpp"
#include "simulation/replica/follower.hpp"
#include "support/fake_etcd/fake_etcd.hpp"

namespace ecsd::test::simulation {

/// Three members, etcd, clients, at times a replica, and their faults.
///
/// The timeline is that of the highest term whose leader has begun to serve. From then on, no
/// earlier leader can commit what that one lacks.
class Cluster {
public:
    explicit Cluster(Trace& trace);

    /// Fails the test at the first broken promise.
    void run();

private:
    using Duration = std::chrono::microseconds;

    static constexpr std::size_t size = 3;

    /// A client, and where it is connected.
    struct Guest {
        Client client;
        Site* site;
    };

    // cluster.cpp
    void step();
    void take_steps(int count);
    void act();
    void act(Guest& guest);
    void pass(Duration time);
    void wait(Duration time);
    std::shared_ptr<Socket> dial(std::size_t from, std::string_view address);
    void bury(Site& site);
    /// Takes the leader away, and nothing else, until another takes writes.
    void fail_over_in_time();
    void settle();
    /// Does as an operator is told to, once the cluster says that it cannot go on by itself.
    void recover_if_asked();
    /// Empty once a leader takes writes, all are level with it, and no client is waiting.
    std::string what_is_unsettled();
    Site& any_site() { return sites_[random_.below(size)]; }
    Site& likely_leader();

    // cluster_checks.cpp
    void note_swap(const cluster::ClusterRecord& record);
    void note_leader();
    void check_copies() const;

    // cluster_faults.cpp
    void cause_fault();
    void break_process(Site& site);
    void break_disk(Site& site);
    void break_network(Site& site);
    void break_etcd(Site& site);
    /// Now and then, has it crash in its next seed or change of term.
    void lay_ambush(Site& site);
    void crash(Site& site);
    /// Whether all that has been lost or put back has been made good. The cluster need survive only
    /// one such fault at a time.
    bool is_whole() const;
    bool has_all_disks() const;
    void wipe(Site& site);
    void take_copies();
    void put_back(Site& site);
    void put_etcd_back();
    Duration any_duration();
    /// Half the time, it is long enough for the others to give up on a member.
    Duration long_duration() { return any_duration() + random_.below(2) * std::chrono::seconds{5}; }
    /// Counts a trouble as under way for that long.
    void suffer(int& trouble, Duration time);
    void after(Duration time, std::function<void()> event);
    void mend();

    Trace& trace_;
    Random& random_;
    Timeline timeline_;
    /// etcd's, and the replica's.
    FakeClock clock_;
    FakeEtcd etcd_{[this] { return clock_.steady; }};
    /// By sender and receiver, the partitions that have yet to end.
    std::array<std::array<int, size>, size> partitions_{};
    int etcd_outages_ = 0;
    std::deque<Site> sites_;
    std::deque<Guest> guests_;
    std::optional<Follower> replica_;
    std::optional<Mover> mover_;

    /// As etcd has it.
    cluster::ClusterRecord record_;
    /// etcd is being put back, or has been since the cluster last settled.
    bool is_record_old_ = false;
    /// Of the timeline's term.
    Site* leader_ = nullptr;
    std::uint64_t term_ = 0;
    std::uint64_t epoch_ = 0;
    std::uint64_t checked_promise_ = 0;
    /// The last whose leader was told to stop. It may have taken over, and never served.
    std::uint64_t terminated_term_ = 0;

    std::multimap<net::Instant, std::function<void()>> events_;
    bool is_mended_ = false;
    /// Clients make few requests, except for this many more steps.
    int eager_steps_ = 0;
    int steps_to_fault_ = 0;
};

}  // namespace ecsd::test::simulation
