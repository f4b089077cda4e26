#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "server/cluster/rig.hpp"

namespace ecsd::test::takeover_test {

using namespace std::chrono_literals;

std::size_t cuts_in(const Cluster& cluster, std::size_t number) {
    return names_in(cluster.disks.at(number)->files(), journal::cut_prefix).size();
}

TEST_CASE("a member takes over within 3 s, with its world as it is, and a retry learns the truth") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    const auto first = guest.spawn();
    // Only the member with the longer journal can take over without a cut.
    const std::size_t longer = GENERATE(1, 2);
    cluster.is_cut.at(3 - longer).at(0) = true;
    guest.send(spawning());
    const auto* const world = &cluster[longer].store.world();
    const auto start = cluster.clock.steady;
    if (GENERATE(false, true)) {
        cluster.crash(0);
    } else {
        cluster[0].is_frozen = true;
    }
    cluster.run_until([&] { return cluster.term() == 2; });
    CHECK(cluster.await_leader() == longer);
    CHECK(cluster.clock.steady - start <= 3s);
    CHECK(&cluster[longer].store.world() == world);
    CHECK(cuts_in(cluster, 1) + cuts_in(cluster, 2) == 0);

    Guest again(cluster, longer, {.seen = WorldPosition{guest.welcome()->epoch, Sequence{2}}});
    again.retry(spawning(), 2);
    const auto recalled = again.reply().value();
    CHECK(recalled.recalled);
    const auto second = recalled.answers.at(0).entities().at(0);
    const auto third = again.spawn();
    CHECK((first != second && second != third && third != first));
    CHECK(again.count() == 5);
}

TEST_CASE("a deposed leader says nothing of its last write, cuts it, keeps it, and rejoins") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    cluster.isolate(0);
    cluster[0].coordinator.is_cut_off = GENERATE(false, true);
    guest.send({model::Spawn{.count = 1, .names = model::Names{"never acknowledged"}}});
    CHECK(cluster.run_until([&] { return cluster.term() == 2; }) < 4s);
    Guest again(cluster, cluster.await_leader(), {.seen = guest.welcome()});
    again.retry({model::Spawn{5}}, 1);
    CHECK_FALSE(again.reply().value().recalled);

    cluster.isolate(0, false);
    cluster[0].coordinator.is_cut_off = false;
    cluster.await_in_sync("012");
    require_same_world(cluster[0], cluster[1]);
    CHECK(guest.is_closed());
    CHECK_FALSE(guest.reply());
    CHECK_FALSE(guest.farewell());
    const auto files = cluster.disks[0]->files();
    CHECK_THAT(files.at(names_in(files, journal::cut_prefix).at(0)),
               contains("never acknowledged"));
}

TEST_CASE("a leader that is being replaced refuses no request") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    const auto [reaches_etcd, reaches_members] =
        GENERATE(table<bool, bool>({{false, true}, {true, false}, {false, false}}));
    cluster[0].coordinator.is_cut_off = !reaches_etcd;
    cluster.isolate(0, !reaches_members);
    cluster.run_until([&] { return !cluster[0].takes_writes(); });
    guest.send(spawning());
    cluster.run_until([&] { return guest.is_closed(); });
    CHECK_FALSE(guest.reply());
    CHECK(Guest(cluster, cluster.await_leader()).count() == 2);
}

TEST_CASE("a leader that has lost all its followers soon says so") {
    Cluster cluster;
    const std::size_t members = GENERATE(2, 3);
    cluster.found(members);
    Guest guest(cluster, 0);
    for (std::size_t number = 1; number < members; ++number) {
        cluster.crash(number);
    }
    cluster.run(cluster::timing::tick);
    const auto start = cluster.clock.steady;
    CHECK(guest.refusal(spawning()) == ErrorCode::too_few_copies);
    CHECK(cluster.clock.steady - start <= (members == 2 ? 250ms : 2700ms));
}

TEST_CASE("a member that is not in sync never takes over") {
    Cluster cluster;
    cluster.found();
    cluster.isolate(2);
    Guest(cluster, 0).spawn();
    cluster.crash(0);
    cluster.crash(1);
    cluster.start(3);
    cluster.run(7s);
    CHECK(cluster.term() == 1);
    CHECK_THAT(cluster[2].member().status().problem, contains("no in-sync member is running"));

    cluster.isolate(2, false);
    cluster.start(0);
    cluster.start(1);
    const auto leader = cluster.await_leader();
    CHECK(leader < 2);
    CHECK(Guest(cluster, leader).count() == 3);
}

TEST_CASE("a leader keeps its place while the others could not serve without it") {
    Cluster cluster;
    cluster.found(2);
    cluster.isolate(1);
    cluster.run(7s);
    CHECK(cluster.term() == 1);
}

TEST_CASE("a leader that has lost its lease, and is still heard, takes another in its term") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    cluster.run(GENERATE(0ms, 300ms, 600ms));
    cluster.etcd.expire_leases();
    cluster.run(3s);
    CHECK(cluster.etcd.view().is_leased);
    CHECK(cluster.term() == 1);
    guest.spawn();
}

TEST_CASE("a leader that restarts takes a new term, and its followers cut what it has lost") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    cluster[0].is_disk_stuck = cluster[2].is_disk_stuck = true;
    guest.send({model::Spawn{5}});
    for (const std::size_t number : {0, 1, 2}) {
        cluster.crash(number);
    }
    cluster.isolate(2);
    cluster.start(0);
    cluster.start(2);
    cluster.run_until([&] { return cluster.term() == 2; });
    // It may not show even the changes that it has until a second member has its epoch's record.
    cluster.run(500ms);
    CHECK(Guest(cluster, 0).farewell().value().code == ErrorCode::not_leader);

    CHECK(cluster.start(1).sequence() == 2);
    Guest(cluster, cluster.await_leader()).spawn();
    require_same_world(cluster[0], cluster[1]);
    CHECK(cuts_in(cluster, 1) == 1);
}

TEST_CASE("a member that has known a term helps no earlier leader, even after a crash") {
    Cluster cluster;
    cluster.found();
    Guest stale(cluster, 0);
    cluster[0].is_frozen = true;
    cluster.run_until([&] { return cluster.term() == 2; });
    cluster.await_leader();
    for (const std::size_t number : {1, 2}) {
        cluster.crash(number);
        CHECK(cluster.start(number).member().status().term == 2);
    }
    cluster[0].coordinator.is_cut_off = true;
    cluster[0].is_frozen = false;
    stale.send(spawning());
    cluster.run(4s);
    CHECK_FALSE(stale.reply());
    CHECK(Guest(cluster, cluster.await_leader()).count() == 2);
}

TEST_CASE("of members that seek a term together, one wins, whatever becomes of their swaps") {
    Cluster cluster;
    cluster.found();
    const auto seed = GENERATE(range(1, 7));
    CAPTURE(seed);
    Random random(seed);
    for (const std::size_t number : {1, 2}) {
        cluster[number].coordinator.fate = [&](EtcdCall call) {
            return call != EtcdCall::swap ? EtcdFate{}
                                          : EtcdFate{.request_delay = 300ms * random.below(6),
                                                     .reply_delay = 300ms * random.below(4),
                                                     .loses_reply = random.one_in(3)};
        };
    }
    cluster.crash(0);
    cluster.run_until([&] {
        const auto one = cluster[1].member().status();
        const auto other = cluster[2].member().status();
        REQUIRE_FALSE((one.activity == cluster::Activity::leading &&
                       other.activity == one.activity && one.term == other.term));
        return one.takes_writes || other.takes_writes;
    });
}

TEST_CASE("a leader whose disk is full or stuck hands over") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    if (GENERATE(false, true)) {
        cluster[0].is_disk_stuck = true;
    } else {
        cluster.disks[0]->capacity_bytes = 0;
    }
    for (char letter = 'a'; letter < 'h'; ++letter) {
        guest.send({model::Spawn{.count = 1, .names = model::Names{std::string(1000, letter)}}});
    }
    CHECK(cluster.run_until([&] { return cluster.term() == 2; }) < 8s);
    const auto leader = cluster.await_leader();
    CHECK(leader != 0);
    Guest(cluster, leader, {.id = {1, 1}}).spawn();
    CHECK(cluster.in_sync() == "12");

    cluster[0].is_disk_stuck = false;
    cluster.disks[0]->capacity_bytes = UINT64_MAX;
    cluster.await_in_sync("012");
}

TEST_CASE(
    "world time never goes back, stands still without a leader, and expires each entity once") {
    Cluster cluster;
    cluster.found();
    Guest(cluster, 0).answer({model::Spawn{.count = 1, .ttls_us = {6'000'000}}});
    cluster.run(950ms);
    Guest(cluster, 0).count();
    const auto shown = cluster[0].member().now();
    cluster.etcd.set_down(true);
    cluster.crash(0);
    cluster.run(8s);
    cluster.etcd.set_down(false);
    const auto leader = cluster.await_leader();
    CHECK(cluster[leader].member().now() >= shown);
    CHECK(Guest(cluster, leader).count() == 3);
    cluster.run(5s);
    CHECK(cluster[1].sequence() == 3);
    require_same_world(cluster[1], cluster[2]);
}

TEST_CASE("after a takeover, all members have the new leader's sampled values") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    const auto move = SampledWorld::update_all("Place.x += 1");
    guest.answer({move.front()});
    cluster.run(1100ms);
    guest.answer({move.front()});
    cluster.isolate(0);
    cluster.run_until([&] { return cluster.term() == 2; });
    cluster.isolate(0, false);
    cluster.await_in_sync("012");
    for (const std::size_t number : {0, 1, 2}) {
        CHECK(places_in(cluster[number].store) == std::vector{1, 1});
    }
}

}  // namespace ecsd::test::takeover_test
