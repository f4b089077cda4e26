#include <chrono>
#include <cstddef>
#include <string>

#include "server/cluster/rig.hpp"

namespace ecsd::test::committing_test {

using namespace std::chrono_literals;

TEST_CASE("nothing shows a change until every in-sync member has synced it, the leader too") {
    Cluster cluster;
    cluster.found();
    Guest writer(cluster, 0);
    Guest reader(cluster, 0, {.id = {1, 1}});
    Guest watcher(cluster, 0, {.id = {2, 2}});
    watcher.answer({watching::Watch{}});
    const auto updates = watcher.updates().size();
    const auto readable = cluster[0].member().readable();

    const std::size_t slow = GENERATE(0, 1, 2);
    cluster[slow].is_disk_stuck = true;
    writer.send(spawning());
    reader.send(counting());
    cluster.run(1s);
    // The records have not waited for the leader's own sync.
    for (const std::size_t number : {0, 1, 2}) {
        CHECK((cluster[number].journal().synced().sequence == Sequence{2}) == (number != slow));
    }
    CHECK_FALSE(writer.reply());
    CHECK_FALSE(reader.reply());
    CHECK(watcher.updates().size() == updates);
    CHECK(cluster[0].member().readable() == readable);
    CHECK(Guest(cluster, 0, {.id = {3, 3}}).welcome().value_or(WorldPosition{}).sequence <
          Sequence{2});

    cluster[slow].is_disk_stuck = false;
    cluster.settle();
    CHECK(writer.reply().value().sequence == 2);
    CHECK(reader.reply().value().answers.at(0).count == 3);
    CHECK(watcher.updates().size() == updates + 1);
    CHECK(cluster[0].member().readable() > readable);
}

TEST_CASE("a healthy cluster answers with no time passing, and with no etcd") {
    Cluster cluster;
    cluster.found();
    cluster.etcd.set_down(true);
    Guest guest(cluster, 0);
    for (std::uint64_t second = 0; second < 5; ++second) {
        guest.send(spawning());
        guest.send(counting());
        CHECK_FALSE(guest.reply().value().error);
        CHECK(guest.reply().value().answers.at(0).count == 3 + second);
        cluster.run(1s);
    }
    CHECK_FALSE(cluster[0].member().status().reaches_etcd);
    cluster.etcd.set_down(false);
    cluster.run(3s);
    CHECK(cluster.term() == 1);
}

TEST_CASE("a deposed leader answers no read, and welcomes nobody") {
    Cluster cluster;
    cluster.found();
    Guest stale(cluster, 0);
    cluster[0].is_frozen = true;
    cluster.run_until([&] { return cluster.term() == 2; });
    Guest fresh(cluster, cluster.await_leader(), {.id = {1, 1}});
    fresh.spawn();

    cluster.isolate(0);
    cluster[0].coordinator.is_cut_off = true;
    cluster[0].is_frozen = false;
    stale.send(counting());
    Guest late(cluster, 0, {.id = {1, 1}, .seen = fresh.welcome()});
    cluster.run_until([&] { return stale.is_closed(); });
    CHECK_FALSE(stale.reply());
    CHECK_FALSE(stale.farewell());
    CHECK(late.farewell().value().code == ErrorCode::shutting_down);
    CHECK(Guest(cluster, 0).farewell().value().code == ErrorCode::not_leader);
}

TEST_CASE("with too few copies, writes are refused and reads go on") {
    Cluster cluster;
    cluster.found(2);
    Guest guest(cluster, 0);
    guest.answer({model::Spawn{.count = 1, .ttls_us = {500'000}}});
    cluster.crash(1);
    cluster.run(4s);
    const auto index = cluster[0].journal().ledger().index;
    CHECK(guest.refusal(spawning()) == ErrorCode::too_few_copies);
    CHECK(guest.refusal({watching::Mark{"here"}}) == ErrorCode::too_few_copies);
    cluster.run(2s);
    CHECK(guest.count() == 3);
    CHECK(cluster[0].journal().ledger().index == index);
    CHECK(cluster.in_sync() == "01");

    cluster.start(1);
    cluster.await_leader();
    CHECK(guest.count() == 2);
    guest.spawn();
}

TEST_CASE("a write that is journaled is never refused, and its retry waits with it") {
    Cluster cluster;
    cluster.found(2);
    Guest first(cluster, 0);
    cluster.isolate(1);
    first.send(spawning());
    cluster.run(3s);

    Guest other(cluster, 0, {.id = {1, 1}});
    const auto refused = other.ask(spawning());
    CHECK(refused.error.value().code == ErrorCode::too_few_copies);
    CHECK(refused.sequence == 1);
    CHECK(other.refusal(counting()) == ErrorCode::too_few_copies);
    CHECK(Guest::for_status(cluster, 0).refusal({watching::Stats{}}) == ErrorCode::unknown);
    Guest again(cluster, 0, {.seen = first.welcome()});
    again.retry(spawning(), 1);
    cluster.run(1s);
    CHECK_FALSE(first.reply());
    CHECK_FALSE(again.reply());

    cluster.isolate(1, false);
    cluster.await_leader();
    CHECK(again.reply().value().recalled);
    CHECK(other.count() == 3);
}

TEST_CASE("a snapshot gets its name only once its moment is committed, on every member") {
    Cluster cluster;
    cluster.found();
    const auto snapshots = [&](std::size_t number) {
        return names_in(cluster.disks.at(number)->files(), journal::snapshot_prefix).size();
    };
    Guest guest(cluster, 0);
    cluster[2].is_disk_stuck = true;
    guest.send(spawning());
    guest.send({watching::Snapshot{}});
    const auto request = watching::encode_request({watching::Snapshot{}});
    cluster[1].journal().admin().run(*request.message().body_as_Request()->commands()->Get(0), {},
                                     *access::unrestricted(), [](const auto& /*output*/) {});
    cluster.run(1s);
    CHECK(snapshots(0) + snapshots(1) == 0);
    cluster[2].is_disk_stuck = false;
    cluster.run(1s);
    CHECK(snapshots(0) == 1);
    CHECK(snapshots(1) == 1);
}

TEST_CASE("a stop seals nothing that is not committed") {
    Cluster cluster;
    cluster.found(2);
    Guest guest(cluster, 0);
    cluster[1].is_disk_stuck = GENERATE(false, true);
    guest.send(spawning());
    cluster[0].member().close().value();
    const auto& journal = cluster[0].journal();
    CHECK((journal.manifest().sealed_index < journal.ledger().index) == cluster[1].is_disk_stuck);
}

TEST_CASE("a replica of a cluster is sent only what is committed") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    FakeDisk disk;
    Follower replica(disk);
    const auto run = [&] {
        for (int turn = 0; turn < 20; ++turn) {
            replica.settle();
            cluster.settle();
        }
    };
    const bool reads_from_disk = GENERATE(false, true);
    if (!reads_from_disk) {
        replica.connect(cluster[0].site);
        run();
    }
    cluster[2].is_disk_stuck = true;
    guest.send(spawning());
    if (reads_from_disk) {
        replica.connect(cluster[0].site);
        cluster.run(500ms);
        replica.step();
        cluster.run(500ms);
    }
    run();
    CHECK(replica.sequence() == 1);
    cluster[2].is_disk_stuck = false;
    run();
    CHECK(replica.sequence() == 2);
}

TEST_CASE(
    "a follower makes no record and no checkpoint of its own, and turns clients to the leader") {
    Cluster cluster;
    cluster.clock.advance(1h);
    cluster.found(2);
    Guest(cluster, 0).answer({model::Spawn{.count = 1, .ttls_us = {300'000}}});
    const auto refusal = Guest(cluster, 1).farewell().value();
    CHECK(refusal.code == ErrorCode::not_leader);
    CHECK(refusal.leader == Cluster::address_of(0));

    cluster[0].is_busy = true;
    const auto index = cluster[1].journal().ledger().index;
    cluster.run(3s);
    auto status = Guest::for_status(cluster, 1);
    CHECK(status.refusal({}) == ErrorCode::unknown);
    CHECK(status.refusal({watching::Stats{}}) == ErrorCode::unknown);
    CHECK(status.refusal(counting()) == ErrorCode::not_leader);
    CHECK(status.refusal(spawning()) == ErrorCode::not_leader);
    CHECK(cluster[1].journal().ledger().index == index);
    CHECK(names_in(cluster.disks[1]->files(), journal::checkpoint_prefix).empty());
}

TEST_CASE("a snapshot or a backup is answered only once every member has its sampled values") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    guest.answer({SampledWorld::update_all("Place.x = 7").front()});
    cluster[1].is_disk_stuck = true;
    guest.send(
        {GENERATE(watching::Command{watching::Snapshot{}}, watching::Command{watching::Backup{}})});
    cluster.run(500ms);
    CHECK_FALSE(guest.reply());
    cluster[1].is_disk_stuck = false;
    cluster.run(100ms);
    CHECK_FALSE(guest.reply().value().error);
}

TEST_CASE("a leader with too few copies gives a backup, and vouches for no snapshot") {
    Cluster cluster;
    cluster.found(2);
    Guest guest(cluster, 0);
    guest.answer({SampledWorld::update_all("Place.x = 7").front()});
    cluster.crash(1);
    cluster.run(500ms);
    CHECK(guest.refusal({watching::Snapshot{}}) == ErrorCode::too_few_copies);
    guest.answer({watching::Backup{}});
    CHECK(guest.count() == 2);
}

}  // namespace ecsd::test::committing_test
