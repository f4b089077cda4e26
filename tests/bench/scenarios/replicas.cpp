#include <algorithm>
#include <csignal>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_peer.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

constexpr Pace small_writes{.per_request = 1, .depth = 256};
constexpr Pace large_batches{.per_request = 1000, .depth = 32};
constexpr int delays_per_sample = 200;

/// It runs on the client's core, so that it does not share one with its leader.
class Replica {
public:
    explicit Replica(EcsdWorld& leader)
        : leader_(leader.client()),
          daemon_(
              {"--data", directory_.path(), "--follow", leader.address(), "--max-lag-wait", "50s"}),
          client_(ecsd::connect({.address = daemon_.address(), .name = "bench"}).value()) {}
    Replica(const Replica&) = delete;
    Replica& operator=(const Replica&) = delete;
    ~Replica() { daemon_.process().signal(SIGCONT); }

    ecsd::Client& client() { return client_; }

    void stall() { daemon_.process().signal(SIGSTOP); }

    /// Ends a stall, and gives the time until it has all that the leader has.
    Seconds catch_up() {
        const auto time = time_of([&] {
            daemon_.process().signal(SIGCONT);
            client_.wait_for(leader_.position()).value();
        });
        check_answer(client_.hash().value() == leader_.hash().value(), "the replica");
        return time;
    }

private:
    ecsd::Client& leader_;
    ecsd::test::TemporaryDirectory directory_;
    ecsd::test::Daemon daemon_;
    ecsd::Client client_;
};

/// 1,000 batches, or 100,000 small writes, for a million entities. A trial with fewer has fewer.
std::size_t requests_for(const Session& session, const Pace& pace) {
    return std::clamp<std::size_t>(session.entities / std::max<std::size_t>(pace.per_request, 10),
                                   pace.depth, 100'000);
}

void add_apply_row(Session& session, const std::string& work, const Pace& pace) {
    EcsdPeer leader(session.cores, session.entities, Durability::synced);
    leader.load();
    Replica replica(leader.world());
    const auto requests = requests_for(session, pace);
    std::vector<Series> series{{"ecsd"}, {"Its leader"}};
    for (std::size_t i = 0; i < session.few_repetitions(); ++i) {
        replica.stall();
        series[1].samples.push_back(
            thousands_a_second(requests, leader.set_at_random(requests, pace)));
        series[0].samples.push_back(thousands_a_second(requests, replica.catch_up()));
    }
    session.add_rows(work, "k records/s", series, {{"Its leader", times(1)}});
}

/// The mean time, in microseconds, from the reply to a write until `reader` has read it.
double delay_to_reader(EcsdWorld& world, ecsd::Client& reader, float& value) {
    const ecsd::Entity entity = world.entities().front();
    Seconds total{};
    for (int i = 0; i < delays_per_sample; ++i) {
        const Position written{++value, 0, 0};
        world.client().set(entity, {written}).value();
        total += time_of([&] {
            reader.wait_for(world.client().position()).value();
            check_answer(reader.get<Position>(entity).value() == written, "the replica");
        });
    }
    return in_microseconds(total) / delays_per_sample;
}

}  // namespace

void measure_replica_apply(Session& session) {
    session.stop_peers();
    add_apply_row(session, "Replica applies small pipelined writes", small_writes);
    add_apply_row(session, "Replica applies batches of 1,000", large_batches);
    session.report.notes.push_back(fmt::format(
        "Replica applies: it is stopped while its leader takes durable writes, {} or {} "
        "in flight, and is then timed until it has them all; {} runs.",
        small_writes.depth, large_batches.depth, session.few_repetitions()));
}

void measure_stalled_replica(Session& session) {
    session.stop_peers();
    EcsdPeer followed(session.cores, session.entities, Durability::synced);
    EcsdPeer alone(session.cores, session.entities, Durability::synced);
    followed.load();
    alone.load();
    Replica replica(followed.world());
    const auto requests = requests_for(session, large_batches);
    const auto rate_of = [&](EcsdPeer& peer) {
        return millions_a_second(requests * large_batches.per_request,
                                 peer.set_at_random(requests, large_batches));
    };
    // A leader drops a replica that is silent for long, so each sample has a stall of its own.
    const auto while_stalled = [&] {
        replica.stall();
        const double rate = rate_of(followed);
        const auto replicas =
            followed.world().client().stats().value().replication.value().replicas;
        check_answer(replicas.size() == 1 && replicas.front().lag_records >= requests, "ecsd");
        replica.catch_up();
        return rate;
    };
    session.add_rows(
        "Durable set with a stalled replica", "M entities/s",
        alternate(session.repetitions,
                  {{"ecsd", while_stalled}, {"No replica", [&] { return rate_of(alone); }}}),
        {{"No replica", times(0.9)}});
}

void measure_replica_delay(Session& session) {
    session.stop_peers();
    EcsdPeer leader(session.cores, session.entities, Durability::synced);
    leader.load();
    EcsdWorld& world = leader.world();
    Replica replica(world);
    auto on_leader = world.connect();
    float value = 0;
    session.add_rows(
        "Write's reply to a read on a replica", "us",
        alternate(session.repetitions,
                  {{"ecsd", [&] { return delay_to_reader(world, replica.client(), value); }},
                   {"On the leader", [&] { return delay_to_reader(world, on_leader, value); }}}),
        {});
    session.report.notes.emplace_back(
        "Write's reply to a read: another client's wait_for and get of that one entity, with "
        "--sync always on both servers, which share a disk.");
}

}  // namespace bench
