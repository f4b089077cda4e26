#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_peer.hpp"
#include "bench/harness/scenario.hpp"
#include "bench/peers/replicated_redis.hpp"
#include "support/daemon/real_etcd.hpp"

namespace bench {
namespace {

constexpr Pace replicated_batches{.per_request = 1000, .depth = 32};
constexpr std::size_t batches_per_sample = 128;

std::vector<std::string> cluster_flags(const ecsd::test::RealEtcd& etcd) {
    return {"--etcd", etcd.url(), "--cluster", "bench"};
}

/// It keeps its address and its directory when it is started again.
class BenchMember {
public:
    const std::string& address() const { return port_.address(); }

    void start(const ecsd::test::RealEtcd& etcd) {
        auto flags = cluster_flags(etcd);
        flags.insert(flags.end(), {"--data", directory_.path().string(), "--listen", address(),
                                   "--advertise", address()});
        daemon_.emplace(flags);
    }

    void kill() { daemon_.value().stop(SIGKILL); }

private:
    ecsd::test::TemporaryDirectory directory_;
    ecsd::test::ReservedPort port_;
    std::optional<ecsd::test::Daemon> daemon_;
};

void await_members(ecsd::Client& client, std::ptrdiff_t count) {
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    const auto is_ready = [](const ecsd::MemberStats& one) { return one.in_sync && one.connected; };
    while (std::ranges::count_if(client.stats().value().cluster.value().members, is_ready) <
           count) {
        check_answer(std::chrono::steady_clock::now() < give_up, "the cluster");
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

/// Three members, and a client that adds one to a number with each write.
class CountingCluster {
public:
    CountingCluster() {
        for (BenchMember& member : members_) {
            member.start(etcd_);
            options_.address += (options_.address.empty() ? "" : ",") + member.address();
        }
        client_ = ecsd::connect(options_).value();
        await_members(*client_, std::ssize(members_));
        client_->define({float_component("bench.Position")}).value();
        entity_ = client_->spawn({Position{}}).value();
    }

    /// From the kill until the next write is acknowledged.
    Seconds kill_leader() {
        write();
        BenchMember& leader =
            *std::ranges::find(members_, client_->server().address, &BenchMember::address);
        const auto time = time_of([&] {
            leader.kill();
            write();
        });
        leader.start(etcd_);
        settle();
        return time;
    }

    /// The longest of the writes that are made, one after another, during a handover.
    Seconds hand_over() {
        auto leader = client_->member().value();
        auto handover = std::async(std::launch::async, [&] { leader.handover().value(); });
        Seconds longest{};
        for (bool is_over = false; !is_over;) {
            is_over = handover.wait_for(Seconds{}) == std::future_status::ready;
            longest = std::max(longest, time_of([&] { write(); }));
        }
        handover.get();
        check_answer(client_->server().address != leader.server().address, "the handover");
        settle();
        return longest;
    }

private:
    void write() {
        client_->update(entity_, "Position.x += 1").value();
        ++count_;
    }

    void settle() {
        await_members(*client_, std::ssize(members_));
        check_answer(client_->get<Position>(entity_).value() == Position{count_, 0, 0}, "ecsd");
    }

    ecsd::test::RealEtcd etcd_;
    std::array<BenchMember, 3> members_;
    ecsd::Options options_{.name = "bench"};
    std::optional<ecsd::Client> client_;
    ecsd::Entity entity_;
    float count_ = 0;
};

void add_pause_rows(Session& session, const std::string& work, const Series& pauses,
                    std::optional<Target> target) {
    const Series worst{"ecsd", {std::ranges::max(pauses.samples)}};
    session.report.rows.push_back({work, "ms", pauses, std::nullopt, target});
    session.report.rows.push_back({work + ", worst", "ms", worst, std::nullopt, std::nullopt});
}

}  // namespace

void measure_cluster_batches(Session& session) {
    session.stop_peers();
    const ecsd::test::RealEtcd etcd;
    BenchMember follower;
    follower.start(etcd);
    EcsdPeer leader(session.cores, session.entities, Durability::synced, 1, cluster_flags(etcd));
    await_members(leader.world().client(), 2);
    leader.world().client().member().value().handover(leader.world().address()).value();
    leader.load();
    EcsdPeer alone(session.cores, session.entities, Durability::synced);
    alone.load();

    const auto rate_of = [](auto& peer) {
        return millions_a_second(batches_per_sample * replicated_batches.per_request,
                                 peer.set_at_random(batches_per_sample, replicated_batches));
    };
    std::vector<Variant> variants{{"ecsd", [&] { return rate_of(leader); }},
                                  {"One daemon", [&] { return rate_of(alone); }}};
    std::string note = fmt::format(
        "Two copies: {} batches in flight. The second copy is on the client's core, and both are "
        "on one disk.",
        replicated_batches.depth);
    // Debian's Redis is older than WAITAOF, and so cannot stand in.
    const auto program = std::ranges::find(session.redises, "Valkey", &Program::name);
    std::optional<ReplicatedRedis> valkey;
    if (program != session.redises.end()) {
        valkey.emplace(*program, session.cores, session.entities);
        note += fmt::format(
            " Valkey has appendfsync always on both, and a client that keeps asking its replica to "
            "report. It does best with {}.",
            valkey->tune(batches_per_sample, replicated_batches));
        variants.push_back({"Valkey", [&] { return rate_of(*valkey); }});
    }
    session.add_rows("Durable set with two copies, pipelined", "M entities/s",
                     alternate(session.repetitions, variants), {{"Valkey", times(3)}});
    session.report.notes.push_back(std::move(note));
}

void measure_failover(Session& session) {
    session.stop_peers();
    CountingCluster cluster;
    Series kills{"ecsd"};
    Series handovers{"ecsd"};
    for (std::size_t i = 0; i < session.repetitions; ++i) {
        kills.samples.push_back(in_milliseconds(cluster.kill_leader()));
        handovers.samples.push_back(in_milliseconds(cluster.hand_over()));
    }
    add_pause_rows(session, "Leader's kill to the next acknowledged write", kills,
                   Target{Target::Kind::at_most, 3000});
    add_pause_rows(session, "Longest write during a handover", handovers, std::nullopt);
    session.report.notes.emplace_back(
        "Kill and handover: three members, one node of etcd and the client, all on one core.");
}

}  // namespace bench
