#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/member.hpp"
#include "simulation/replica/drive.hpp"
#include "simulation/replica/uplink.hpp"
#include "simulation/server.hpp"
#include "simulation/witness.hpp"
#include "support/fake_etcd/fake_coordinator.hpp"

namespace ecsd::test::simulation {

/// A machine with its own clock and disk, and the member of the cluster that runs on it from one
/// start to the next.
class Site {
public:
    /// What it needs of the other machines.
    struct Surroundings {
        FakeEtcd& etcd;
        /// Null if the address cannot be reached.
        std::function<std::shared_ptr<Socket>(std::string_view address)> dial;
        /// Whether a later term than this has been served.
        std::function<bool(std::uint64_t term)> is_superseded;
    };

    /// Each counts the faults of its kind that have yet to end.
    struct Troubles {
        /// It is not started again.
        int down = 0;
        /// As by SIGSTOP.
        int paused = 0;
        /// Only the world's thread is, as by a long request.
        int busy = 0;
        int stuck_disk = 0;
        int cut_from_etcd = 0;
        /// Its calls to etcd are lost, late and repeated.
        int flaky_etcd = 0;
    };

    Site(Trace& trace, Timeline& timeline, std::string address, Surroundings surroundings);
    Site(const Site&) = delete;
    Site& operator=(const Site&) = delete;
    ~Site() { end_process(); }

    /// Lets the process do one thing. It may throw `FakeDisk::Crash`.
    void act();
    void pass(std::chrono::microseconds time);

    void start();
    /// As on SIGTERM. It hands over if it leads, and `has_ended` a little later.
    void terminate();
    /// The process has crashed or stopped, and is waiting for `end_process`.
    bool has_ended() const { return is_up() && (drive.has_crashed() || is_closed_); }
    void end_process();
    void drop_link() { uplink_.sever(random_); }
    /// Its disk and its calls to etcd work from now on.
    void mend();
    /// Stops cleanly, and checks what its directory replays to.
    void finish();

    bool is_up() const { return member_ != nullptr; }
    bool is_awake() const { return is_up() && troubles.paused == 0 && troubles.busy == 0; }
    bool is_leaving() const { return is_leaving_; }
    const std::string& address() const { return address_; }
    /// As it last was, or zero if its disk has been wiped since.
    Id id() const { return id_; }
    void wipe();

    // While it is up.
    Server& server() const { return *server_; }
    cluster::Member& member() const { return *member_; }
    std::uint64_t term() const { return term_; }
    /// Whether its disk has the history up to this position.
    bool has_synced(WorldPosition position) const;

    cluster::JournalEnd end() const;
    /// Whether it has a snapshot of each mark that the other has one of.
    bool has_kept_marks_of(const Site& other) const;

    /// Its directory has been put back, and it has yet to make that good.
    bool is_put_back = false;
    Troubles troubles;
    Drive drive;

private:
    Result<void> open();
    void run_timers();
    void run_coordinator();
    void move_link();
    void close();
    EtcdFate choose_fate(EtcdCall call);

    Trace& trace_;
    Random& random_;
    Timeline& timeline_;
    std::string address_;
    Surroundings surroundings_;
    journal::Settings settings_;
    FakeClock clock_;
    /// How fast its clock runs.
    int percent_;
    Id id_;
    /// Of the last epoch that it began or followed.
    std::uint64_t term_ = 0;

    std::unique_ptr<FakeCoordinator> coordinator_;
    std::unique_ptr<Server> server_;
    cluster::Member* member_ = nullptr;
    std::optional<Witness> witness_;
    Uplink uplink_;
    net::Instant next_tick_;
    net::Instant next_dial_;
    bool is_mended_ = false;
    bool is_leaving_ = false;
    bool has_left_ = false;
    bool is_closed_ = false;
};

}  // namespace ecsd::test::simulation
