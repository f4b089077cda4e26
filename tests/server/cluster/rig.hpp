#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/member.hpp"
#include "server/replication/sites.hpp"
#include "support/fake_etcd/fake_coordinator.hpp"
#include "support/watch_model/watch_wire.hpp"
#include "wire/frame_reader.hpp"

// Members of a cluster in one process, with real sessions and links between them.

namespace ecsd::test {

class Cluster;

/// A connection to a member. Its two ends take turns apart.
struct Wire {
    /// The member that has dialled, if one has.
    std::optional<std::size_t> from;
    std::size_t to = 0;
    std::vector<std::byte> inward{};
    std::vector<std::byte> outward{};
    /// Set while the member has it open.
    std::optional<Plug> plug{};
    bool has_hung_up = false;
    bool is_closed = false;
};

/// A running member.
class Process : public StoreClient {
public:
    Process(Cluster& cluster, std::size_t number);
    ~Process() override;

    /// What its world's thread would do now. False if that is nothing.
    bool take_turn();
    void tick();

    cluster::Member& member() const { return *member_; }
    journal::Journal& journal() const { return *member_->replica().journal(); }
    bool takes_writes() const { return member_ && member_->refusal() == nullptr; }
    std::string logged() const;

    ManualScheduler scheduler;
    FakeCoordinator coordinator;
    Site site;
    /// Why the directory did not open, or why the member has stopped.
    std::optional<Error> stopped;
    /// Its world's thread does nothing. While it is frozen, nor do its other threads.
    bool is_busy = false;
    bool is_frozen = false;
    bool is_disk_stuck = false;
    bool are_chores_stuck = false;
    std::vector<std::shared_ptr<Wire>> accepted;

private:
    bool serve(Wire& wire);
    bool follow();
    void dial();

    Cluster& cluster_;
    std::size_t number_;
    std::unique_ptr<cluster::Member> member_;
    std::shared_ptr<Wire> wire_;
    std::optional<replication::Link> link_;
    bool is_link_woken_ = false;
    std::uint64_t ticks_ = 0;
};

/// At each step it checks that every in-sync member has synced all that is committed.
class Cluster {
public:
    static constexpr std::size_t size = 4;
    using Duration = std::chrono::milliseconds;

    Cluster();

    static std::string address_of(std::size_t number) {
        return "host" + std::to_string(number) + ":1";
    }

    Process& operator[](std::size_t number) { return *processes.at(number); }
    bool is_running(std::size_t number) const { return processes.at(number) != nullptr; }
    Process& start(std::size_t number);
    /// Member 0 founds the cluster with a `SampledWorld` of two entities, and all come into sync.
    void found(std::size_t members = 3);
    /// It loses power, and so all that it has not synced.
    void crash(std::size_t number);
    void stop(std::size_t number);
    void wipe(std::size_t number);
    /// Cuts it off from the other members, but not from etcd or clients.
    void isolate(std::size_t number, bool is_isolated = true);

    /// Lets all happen that takes no time.
    void settle();
    void run(Duration time);
    /// Gives how long that took.
    Duration run_until(const std::function<bool()>& is_done);
    /// The member that takes writes in etcd's term, once there is one.
    std::size_t await_leader();
    void await_in_sync(const std::string& members);
    /// Such as `02`, in order.
    std::string in_sync() const;
    std::uint64_t term() const { return etcd.view().record.value().term; }

    bool are_connected(const Wire& wire) const;

    FakeClock clock;
    FakeEtcd etcd{[this] { return clock.steady; }};
    cluster::Settings settings{.name = std::string(FakeEtcd::cluster_name)};
    journal::Settings journal_settings{.reserve_bytes = 4096, .spare_bytes = 256};
    std::array<std::unique_ptr<FakeDisk>, size> disks;
    std::array<std::array<bool, size>, size> is_cut{};
    /// A directory or etcd has been, so an in-sync member may lack what is committed.
    bool is_put_back = false;
    Random random{1};
    std::array<std::unique_ptr<Process>, size> processes;

private:
    void check_copies();

    Sequence committed_{};
    std::uint64_t recovery_term_ = 0;
    std::uint64_t checked_revision_ = 0;
};

inline watching::Request spawning() {
    return {model::Spawn{1}};
}

inline watching::Request counting() {
    return {model::Query{}};
}

/// A client, which has said `Hello`.
class Guest {
public:
    struct Greeting {
        Id id{9, 9};
        std::optional<WorldPosition> seen{};
        bool is_status_only = false;
    };

    Guest(Cluster& cluster, std::size_t member, const Greeting& greeting);
    Guest(Cluster& cluster, std::size_t member) : Guest(cluster, member, Greeting{}) {}
    static Guest for_status(Cluster& cluster, std::size_t member) {
        return {cluster, member, {.is_status_only = true}};
    }

    /// Each lets all happen that takes no time.
    void send(const watching::Request& request);
    void retry(const watching::Request& request, std::uint64_t number);
    /// Nothing if no reply has come.
    std::optional<model::Reply> reply();

    /// Lets time pass until the reply comes.
    model::Reply ask(const watching::Request& request);
    /// The same for a request that must succeed.
    model::Answer answer(const watching::Request& request);
    ErrorCode refusal(const watching::Request& request);
    Entity spawn() { return answer(spawning()).entities().at(0); }
    std::uint64_t count() { return answer(counting()).count; }

    /// These take in what has arrived.
    const std::optional<WorldPosition>& welcome();
    const std::optional<Error>& farewell();
    const std::vector<watching::Update>& updates();
    /// The report of the last `Succession`, after the address that it names.
    const std::string& succession() const { return succession_; }
    bool is_closed() const { return wire_->is_closed; }

private:
    void write(const Frame& frame);
    void read();
    void take(const Frame& frame);

    Cluster& cluster_;
    std::shared_ptr<Wire> wire_;
    FrameReader frames_{std::pmr::new_delete_resource()};
    std::uint64_t number_ = 0;
    std::optional<WorldPosition> welcome_;
    std::optional<Error> farewell_;
    std::deque<model::Reply> replies_;
    std::vector<watching::Update> updates_;
    std::string succession_;
};

}  // namespace ecsd::test
