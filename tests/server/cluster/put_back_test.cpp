// A member's directory, or etcd, is put back from an earlier time.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "server/cluster/rig.hpp"

namespace ecsd::test::put_back_test {

using namespace std::chrono_literals;

/// A fake disk's files have no fingerprint, so it keeps its id as a volume's snapshot does.
void put_back(Cluster& cluster, std::size_t number, const Files& files) {
    cluster.is_put_back = true;
    cluster.crash(number);
    cluster.disks.at(number) = std::make_unique<FakeDisk>(files);
}

void put_etcd_back(Cluster& cluster) {
    cluster.etcd.set_down(true);
    cluster.run(cluster::timing::blindness + 1s);
    cluster.is_put_back = true;
    cluster.etcd.restore_backup();
    cluster.etcd.set_down(false);
}

std::string problem_of(Cluster& cluster, std::size_t number) {
    return cluster[number].member().status().problem;
}

std::uint64_t count_at_leader(Cluster& cluster) {
    return Guest(cluster, cluster.await_leader(), {.id = {1, 1}}).count();
}

TEST_CASE("a member that is put back waits for another that was in sync, and takes no write away") {
    Cluster cluster;
    cluster.found();
    const std::size_t number = GENERATE(0, 1);
    const auto copy = cluster.disks.at(number)->files();
    Guest(cluster, 0).spawn();
    put_back(cluster, number, copy);
    cluster.crash(1 - number);
    cluster.crash(2);
    cluster.start(number);
    cluster.start(3);
    cluster.run(7s);
    CHECK(cluster.term() == 1);
    CHECK_THAT(problem_of(cluster, number), contains("too few in-sync members are running"));
    CHECK_THAT(cluster[number].logged(), contains("does not take over"));

    // However long the other takes to speak.
    cluster.start(2).is_busy = true;
    cluster.run(4s);
    cluster[2].is_busy = false;
    CHECK(count_at_leader(cluster) == 3);
    cluster.await_in_sync(std::to_string(number) + "23");
}

TEST_CASE("two members that are put back leave the lead to the third") {
    Cluster cluster;
    cluster.found();
    const auto one = cluster.disks[0]->files();
    const auto other = cluster.disks[1]->files();
    Guest(cluster, 0).spawn();
    put_back(cluster, 0, one);
    put_back(cluster, 1, other);
    cluster.crash(2);
    cluster.start(0);
    cluster.start(1);
    cluster.start(2).is_busy = true;
    cluster.run(7s);
    cluster[2].is_busy = false;
    CHECK(count_at_leader(cluster) == 3);
}

TEST_CASE("a longer journal of an earlier term does not pass for the later one") {
    Cluster cluster;
    cluster.found();
    Guest stale(cluster, 0);
    cluster.isolate(0);
    for (int write = 0; write < 8; ++write) {
        stale.send({model::Spawn{10}});
    }
    const auto copy = cluster.disks[0]->files();
    cluster.run_until([&] { return cluster.term() == 2; });
    cluster.isolate(0, false);
    Guest(cluster, cluster.await_leader(), {.id = {2, 2}}).spawn();
    cluster.await_in_sync("012");

    put_back(cluster, 0, copy);
    cluster.crash(1);
    cluster.crash(2);
    CHECK(cluster.start(0).journal().ledger().index > cluster.start(1).journal().ledger().index);
    CHECK(count_at_leader(cluster) == 3);
}

TEST_CASE("etcd shows that every directory has been put back, and a recovery goes on from them") {
    Cluster cluster;
    cluster.found(2);
    const auto one = cluster.disks[0]->files();
    const auto other = cluster.disks[1]->files();
    const auto lost = Guest(cluster, 0).spawn();
    cluster.run(cluster::timing::report);
    put_back(cluster, 0, one);
    put_back(cluster, 1, other);
    cluster.start(0);
    cluster.start(1);
    cluster.run(5s);
    CHECK(cluster.term() == 1);
    CHECK_THAT(problem_of(cluster, 1),
               contains("ends at sequence 1, and the cluster has committed 2"));

    auto admin = Guest::for_status(cluster, 1);
    admin.answer({watching::Recover{true}});
    CHECK_THAT(admin.succession(), contains("had committed at least sequence 2"));
    CHECK(Guest(cluster, cluster.await_leader()).spawn().generation > lost.generation);
}

TEST_CASE("a directory that is put back from before its seed joins as a new member") {
    Cluster cluster;
    cluster.found(2);
    cluster.start(2);
    const auto copy = cluster.disks[2]->files();
    cluster.await_in_sync("012");
    cluster.crash(1);
    cluster.await_in_sync("02");
    const auto id = cluster[2].member().status().member;
    put_back(cluster, 2, copy);
    cluster.start(2);
    cluster.run(3s);
    CHECK(cluster[2].member().status().member != id);
    Guest(cluster, 0).spawn();
}

TEST_CASE("the last in-sync member takes over by itself, unless it has restarted") {
    Cluster cluster;
    cluster.found(2);
    Guest(cluster, 0).spawn();
    cluster.wipe(0);
    const bool restarts = GENERATE(false, true);
    if (restarts) {
        cluster.crash(1);
        cluster.start(1);
    }
    cluster.start(0);
    cluster.run(4s);
    CHECK(cluster[1].takes_writes() == !restarts);
    if (restarts) {
        Guest::for_status(cluster, 1).answer({watching::Recover{true}});
    }
    CHECK(count_at_leader(cluster) == 3);
}

TEST_CASE("an old record does not let a member lead that has since been left out") {
    Cluster cluster;
    cluster.found();
    cluster.etcd.save_backup();
    cluster.isolate(2);
    cluster[2].coordinator.is_cut_off = true;
    Guest(cluster, 0).spawn();
    cluster.crash(0);
    cluster.crash(1);
    put_etcd_back(cluster);
    if (GENERATE(false, true)) {
        cluster.crash(2);
        cluster.start(2);
    }
    cluster.isolate(2, false);
    cluster[2].coordinator.is_cut_off = false;
    cluster.start(3);
    cluster.run(7s);
    CHECK(cluster.term() == 1);

    cluster.start(1);
    CHECK(count_at_leader(cluster) == 3);
}

TEST_CASE("a member that has seen a later record keeps all from using an old one") {
    Cluster cluster;
    cluster.found();
    cluster.etcd.save_backup();
    cluster.crash(2);
    Guest(cluster, 0).spawn();
    cluster.run(2s);
    cluster.crash(0);
    cluster[1].coordinator.is_cut_off = true;
    put_etcd_back(cluster);
    cluster[1].coordinator.is_cut_off = false;
    cluster.start(0);
    cluster.start(2);
    cluster.run(5s);
    for (const std::size_t number : {0, 1, 2}) {
        CHECK_THAT(problem_of(cluster, number), contains("must be recovered"));
    }
    Guest::for_status(cluster, 0).answer({watching::Recover{true}});
    CHECK(count_at_leader(cluster) == 3);
}

TEST_CASE("a leader that was replaced while it was cut off does not go on by an old record") {
    Cluster cluster;
    cluster.found();
    cluster.etcd.save_backup();
    cluster.isolate(0);
    cluster[0].coordinator.is_cut_off = true;
    cluster.run_until([&] { return cluster.term() == 2; });
    Guest(cluster, cluster.await_leader()).spawn();
    cluster.crash(1);
    cluster.crash(2);
    put_etcd_back(cluster);
    cluster.isolate(0, false);
    cluster[0].coordinator.is_cut_off = false;
    cluster.start(3);
    cluster.run(7s);
    CHECK_FALSE(cluster[0].member().is_serving());
}

TEST_CASE("a member cuts nothing for a second leader of a term that it has served") {
    Cluster cluster;
    cluster.start(0);
    cluster.run(3s);
    cluster.etcd.save_backup();
    cluster.start(1);
    cluster.start(2);
    cluster.await_in_sync("012");
    cluster.crash(0);
    cluster.run_until([&] { return cluster.term() == 2; });
    Guest(cluster, cluster.await_leader()).spawn();
    cluster.crash(1);
    cluster.crash(2);
    put_etcd_back(cluster);
    cluster.start(0);
    cluster.run_until([&] { return cluster.term() == 2; });
    cluster.start(1);
    cluster.run(1s);
    CHECK(cluster[1].stopped.value().code == ErrorCode::history_lost);
    CHECK_FALSE(cluster[0].member().is_serving());
}

}  // namespace ecsd::test::put_back_test
