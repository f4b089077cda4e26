#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

#include "server/cluster/rig.hpp"

namespace ecsd::test::in_sync_test {

using namespace std::chrono_literals;

TEST_CASE("a follower that fails is removed, and comes back by itself") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    const std::string fault = GENERATE("crash", "freeze", "partition", "stuck disk", "full disk");
    CAPTURE(fault);
    const auto set_fault = [&](bool is_set) {
        if (fault == "crash") {
            is_set ? cluster.crash(2) : static_cast<void>(cluster.start(2));
        }
        if (fault != "crash") {
            cluster[2].is_frozen = is_set && fault == "freeze";
            cluster[2].is_disk_stuck = is_set && fault == "stuck disk";
            cluster.isolate(2, is_set && fault == "partition");
            cluster.disks[2]->capacity_bytes = is_set && fault == "full disk" ? 0 : UINT64_MAX;
        }
    };
    set_fault(true);
    const auto start = cluster.clock.steady;
    guest.answer({model::Spawn{.count = 1, .names = model::Names{std::string(1000, 'a')}},
                  model::Spawn{3000}});
    for (char letter = 'b'; letter < 'h'; ++letter) {
        guest.answer({model::Spawn{.count = 1, .names = model::Names{std::string(1000, letter)}}});
    }
    CHECK(cluster.clock.steady - start < (fault == "stuck disk" ? 6s : 2s));
    CHECK(cluster.in_sync() == "01");
    cluster.run(2s);
    CHECK(cluster.in_sync() == "01");

    set_fault(false);
    cluster.await_in_sync("012");
    require_same_world(cluster[0], cluster[2]);
    CHECK(cluster.term() == 1);
}

TEST_CASE("long work is no death, for a leader or a follower") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    const auto revision = cluster.etcd.view().revision;
    const std::size_t busy = GENERATE(0, 1);
    cluster[busy].is_busy = true;
    guest.send(spawning());
    cluster.run(33s);
    cluster[busy].is_busy = false;
    guest.send(spawning());
    cluster.run(1s);
    CHECK_FALSE(guest.reply().value().error);
    CHECK_FALSE(guest.reply().value().error);
    CHECK(cluster.etcd.view().revision == revision);
    CHECK_THAT(cluster[1].logged(), !contains("not following"));
}

TEST_CASE("a leader whose thread hangs on a stuck disk is replaced") {
    Cluster cluster;
    cluster.found();
    cluster[0].is_disk_stuck = true;
    Guest(cluster, 0).send(spawning());
    cluster.run(2s);
    cluster[0].is_busy = true;
    CHECK(cluster.run_until([&] { return cluster.term() == 2; }) < 9s);
}

TEST_CASE("a leader waits for a member until it knows that the member is removed") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    const bool loses_request = GENERATE(false, true);
    cluster[0].coordinator.fate = [&](EtcdCall call) {
        const bool is_swap = call == EtcdCall::swap;
        return EtcdFate{.loses_request = is_swap && loses_request, .loses_reply = is_swap};
    };
    cluster.crash(2);
    guest.send(spawning());
    cluster.run(2s);
    CHECK(cluster.in_sync() == (loses_request ? "012" : "01"));
    CHECK_FALSE(guest.reply());
    cluster[0].coordinator.fate = nullptr;
    cluster.run_until([&] { return guest.reply() || guest.is_closed(); });
    CHECK(Guest(cluster, cluster.await_leader()).count() == 3);
}

TEST_CASE("a leader waits for a member that a late swap may add") {
    Cluster cluster;
    cluster.found(2);
    Guest guest(cluster, 0);
    bool has_asked = false;
    // A slow read is then still under way when the leader decides to add.
    const auto read_delay = GENERATE(0ms, 900ms);
    cluster[0].coordinator.fate = [&](EtcdCall call) {
        has_asked = has_asked || call == EtcdCall::swap;
        return EtcdFate{.request_delay = call == EtcdCall::swap ? 1800ms : 0ms,
                        .reply_delay = call == EtcdCall::read ? read_delay : 0ms};
    };
    cluster.start(2).is_disk_stuck = true;
    cluster.run(2500ms);
    cluster[2].is_disk_stuck = false;
    cluster.run_until([&] { return has_asked; });
    cluster[2].is_disk_stuck = true;
    cluster.isolate(2);
    guest.send(spawning());
    cluster.run(1700ms);
    CHECK_FALSE(guest.reply());
    cluster.await_in_sync("012");
    CHECK_FALSE(guest.reply());
}

TEST_CASE("a member is added only once it has the epoch's record and all that is committed") {
    Cluster cluster;
    cluster.found();
    cluster.crash(2);
    Guest(cluster, 0).spawn();
    const bool is_new_term = GENERATE(false, true);
    if (is_new_term) {
        cluster.crash(1);
        cluster.crash(0);
        cluster.start(0);
        cluster.isolate(1);
        cluster.start(1).is_disk_stuck = true;
        cluster.run_until([&] { return cluster.term() == 2; });
        cluster.crash(1);
    }
    cluster.start(2).is_disk_stuck = true;
    cluster.run(4s);
    CHECK(cluster.in_sync() == "01");
    cluster[2].is_disk_stuck = false;
    cluster.await_in_sync(is_new_term ? "02" : "012");
}

TEST_CASE("the last follower is replaced by adding first") {
    Cluster cluster;
    cluster.found(2);
    std::string sets;
    cluster.etcd.on_swap = [&](const cluster::View& /*view*/) { sets += cluster.in_sync() + " "; };
    cluster.wipe(1);
    cluster.run(3s);
    cluster.start(2);
    cluster.await_in_sync("02");
    CHECK(sets == "012 02 ");
    Guest(cluster, cluster.await_leader()).spawn();
}

TEST_CASE("a member that has fallen behind pruning is seeded") {
    Cluster cluster;
    cluster.journal_settings = tiny_settings();
    cluster.found();
    cluster.crash(2);
    Guest guest(cluster, 0);
    for (int round = 0; round < 4; ++round) {
        guest.spawn();
        guest.answer({watching::Snapshot{}});
    }
    cluster.run(1s);
    cluster.start(2);
    cluster.await_in_sync("012");
    CHECK_THAT(cluster[2].logged(), contains("seeded world"));
    require_same_world(cluster[0], cluster[2]);
}

TEST_CASE("a leader's status has each member, and its lag") {
    Cluster cluster;
    cluster.found();
    cluster[2].is_disk_stuck = true;
    Guest(cluster, 0).send(spawning());
    const auto status = cluster[0].member().status();
    CHECK(status.leader == Cluster::address_of(0));
    CHECK(status.takes_writes);
    CHECK(status.problem.empty());
    CHECK(status.committed == Sequence{1});
    REQUIRE(status.members.size() == 3);
    for (const std::size_t number : {0, 1, 2}) {
        const auto& member = status.members[number];
        CHECK(member.seat.address == Cluster::address_of(number));
        CHECK(member.is_in_sync);
        CHECK((member.lag_records > 0) == (number == 2));
    }
    CHECK(cluster[1].member().status().activity == cluster::Activity::following);
    CHECK(cluster[1].member().status().leader == status.leader);
}

TEST_CASE("a follower that runs out of room while its snapshot awaits a commit goes on later") {
    Cluster cluster;
    cluster.journal_settings.reserve_bytes = 0;
    cluster.journal_settings.spare_bytes = 2000;
    cluster.journal_settings.replay_time = {};
    cluster.found();
    Guest guest(cluster, 0);
    cluster[1].is_disk_stuck = true;
    guest.send({model::Spawn{1}});
    REQUIRE(cluster[2].journal().awaits_commit());

    FakeDisk& disk = *cluster.disks[2];
    disk.capacity_bytes = disk.used_bytes();
    guest.send({model::Spawn{1}});
    cluster.run(200ms);
    REQUIRE(cluster[2].store.sequence() < cluster[0].store.sequence());

    disk.capacity_bytes = UINT64_MAX;
    cluster[1].is_disk_stuck = false;
    cluster.run(10s);
    CHECK(cluster[2].store.sequence() == cluster[0].store.sequence());
    CHECK(cluster.in_sync() == "012");
}

TEST_CASE("a follower's file of a kept mark does not bring the mark back once it is dropped") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    guest.answer({watching::Mark{"gone", true}});
    guest.answer({watching::Mark{"stays", true}});
    cluster.run(1s);
    const auto name = journal::kept_name("gone");
    const auto bytes = cluster.disks[2]->files().at(name);
    guest.answer({watching::Unmark{"gone"}});
    cluster.run(1s);
    cluster.crash(2);
    auto files = cluster.disks[2]->files();
    files[name] = bytes;
    cluster.disks[2] = std::make_unique<FakeDisk>(files);

    const auto marks = cluster.start(2).member().stats().value().marks;
    REQUIRE(marks.size() == 1);
    CHECK((marks[0].label == "stays" && marks[0].kept));
}

}  // namespace ecsd::test::in_sync_test
