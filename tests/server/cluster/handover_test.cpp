#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "server/cluster/rig.hpp"

namespace ecsd::test::handover_test {

using namespace std::chrono_literals;

TEST_CASE("a handover answers what has run, keeps sampled values, and goes to the one it names") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    auto admin = Guest::for_status(cluster, 0);
    const std::size_t successor = GENERATE(1, 2);
    const auto id = to_string(cluster[successor].member().status().member);
    cluster[1].is_disk_stuck = true;
    guest.send({SampledWorld::update_all("Place.x = 7").front()});
    admin.send({watching::Handover{GENERATE(false, true) ? id.substr(0, 6)
                                                         : Cluster::address_of(successor)}});
    cluster.run(500ms);
    guest.send(spawning());
    CHECK(cluster.term() == 1);
    cluster[1].is_disk_stuck = false;

    std::optional<model::Reply> reply;
    CHECK(cluster.run_until([&] { return (reply = admin.reply()).has_value(); }) < 1s);
    CHECK_FALSE(reply->error);
    CHECK(admin.succession() == Cluster::address_of(successor));
    CHECK_FALSE(guest.reply().value().error);
    CHECK_FALSE(guest.reply());
    CHECK(guest.farewell().value().code == ErrorCode::shutting_down);
    CHECK(guest.farewell().value().leader == admin.succession());
    CHECK(Guest(cluster, successor).count() == 2);
    CHECK(places_in(cluster[successor].store) == std::vector{7, 7});
    CHECK(cluster.in_sync() == "012");
    CHECK(names_in(cluster.disks[0]->files(), journal::cut_prefix).empty());
}

TEST_CASE("a handover that cannot be done is refused, and the leader goes on") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    auto admin = Guest::for_status(cluster, 0);
    CHECK(guest.refusal({watching::Handover{}}) == ErrorCode::invalid_argument);
    CHECK(Guest::for_status(cluster, 1).refusal({watching::Handover{}}) == ErrorCode::not_leader);
    CHECK(admin.refusal({watching::Handover{"nobody:1"}}) == ErrorCode::invalid_argument);
    CHECK(admin.refusal({watching::Handover{Cluster::address_of(0)}}) == ErrorCode::unknown);

    cluster.etcd.set_down(true);
    CHECK(admin.refusal({watching::Handover{}}) == ErrorCode::timed_out);
    guest.spawn();
    cluster.etcd.set_down(false);

    cluster.crash(1);
    cluster.crash(2);
    CHECK(admin.refusal({watching::Handover{Cluster::address_of(1)}}) ==
          ErrorCode::invalid_argument);
    CHECK(admin.refusal({watching::Handover{}}) == ErrorCode::too_few_copies);
    CHECK(guest.count() == 3);
    CHECK(cluster.term() == 1);
}

TEST_CASE("members that are stopped in turn hand over, and no write is refused") {
    Cluster cluster;
    cluster.found();
    for (std::uint64_t round = 0; round < 3; ++round) {
        const auto old = cluster.await_leader();
        const auto start = cluster.clock.steady;
        cluster.stop(old);
        Guest guest(cluster, cluster.await_leader(), {.id = {round, 1}});
        guest.spawn();
        CHECK(cluster.clock.steady - start < 1s);
        CHECK(guest.count() == 3 + round);
        cluster.start(old);
        cluster.await_in_sync("012");
        cluster.run(1s);
    }
}

TEST_CASE("a leader that is stopped waits only a little for a handover that cannot happen") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    cluster.etcd.set_down(true);
    cluster.isolate(0);
    guest.send(spawning());
    const auto start = cluster.clock.steady;
    cluster.stop(0);
    CHECK(cluster.clock.steady - start <= 5s);
    CHECK_FALSE(guest.reply());
    CHECK_FALSE(guest.farewell());
}

TEST_CASE("a leader stops even if it has won again while it waited for its successor") {
    Cluster cluster;
    cluster.found();
    cluster[1].coordinator.is_cut_off = cluster[2].coordinator.is_cut_off = true;
    Guest guest = Guest::for_status(cluster, 0);
    guest.send({watching::Handover{}});
    cluster.run_until([&] { return cluster.term() == 2; });
    cluster.run(100ms);
    REQUIRE(cluster[0].member().status().activity == cluster::Activity::leading);
    REQUIRE_FALSE(guest.reply());

    const auto start = cluster.clock.steady;
    cluster.stop(0);
    CHECK(cluster.clock.steady - start <= 7s);
}

TEST_CASE("a cluster that can go on by itself is not recovered") {
    Cluster cluster;
    cluster.found();
    const watching::Request recover{watching::Recover{true}};
    CHECK(Guest::for_status(cluster, 1).refusal(recover) == ErrorCode::invalid_argument);
    cluster.isolate(2);
    cluster.await_in_sync("01");
    cluster[1].is_busy = true;
    cluster.crash(0);
    cluster.run(3s);
    CHECK(Guest::for_status(cluster, 2).refusal(recover) == ErrorCode::invalid_argument);
    CHECK(cluster.term() == 1);
}

TEST_CASE("a recovery says what it may lose, and issues no lost handle again") {
    Cluster cluster;
    cluster.found();
    cluster.isolate(2);
    const auto lost = Guest(cluster, 0).spawn();
    cluster.crash(0);
    cluster.crash(1);
    cluster.isolate(2, false);
    const bool is_record_lost = GENERATE(false, true);
    if (is_record_lost) {
        cluster.etcd.erase_record();
    }
    cluster.start(3);
    cluster.run(3s);
    CHECK(Guest::for_status(cluster, 3).refusal({watching::Recover{true}}) ==
          ErrorCode::invalid_argument);

    auto admin = Guest::for_status(cluster, 2);
    const auto revision = cluster.etcd.view().revision;
    admin.answer({watching::Recover{}});
    CHECK_THAT(admin.succession(), contains("up to sequence 1"));
    CHECK_THAT(admin.succession(),
               contains(is_record_lost ? "no longer says" : "host1:1 was in sync"));
    CHECK(cluster.etcd.view().revision == revision);

    const bool loses_first_epoch = GENERATE(false, true);
    cluster[2].is_disk_stuck = loses_first_epoch;
    admin.answer({watching::Recover{true}});
    if (loses_first_epoch) {
        cluster.crash(2);
        cluster.start(2);
    }
    Guest guest(cluster, cluster.await_leader());
    CHECK(guest.count() == 2);
    CHECK(guest.spawn().generation > lost.generation);
    CHECK_FALSE(cluster.etcd.view().record.value().may_have_lost_handles);

    cluster.start(1);
    cluster.await_in_sync("123");
    require_same_world(cluster[1], cluster[2]);
    CHECK(names_in(cluster.disks[1]->files(), journal::cut_prefix).size() == 1);
}

TEST_CASE("a healthy cluster outlives its record, and recovers on its leader with no loss") {
    Cluster cluster;
    cluster.found();
    Guest guest(cluster, 0);
    cluster.etcd.erase_record();
    cluster.run(3s);
    guest.spawn();
    CHECK_FALSE(cluster.etcd.view().record);
    const watching::Request recover{watching::Recover{true}};
    CHECK(Guest::for_status(cluster, 1).refusal(recover) == ErrorCode::invalid_argument);

    auto admin = Guest::for_status(cluster, 0);
    admin.answer(recover);
    CHECK_THAT(admin.succession(), contains("nothing is lost"));
    cluster.await_in_sync("012");
    Guest again(cluster, cluster.await_leader(), {.id = {1, 1}, .seen = guest.welcome()});
    CHECK(again.spawn().generation == 1);
    CHECK(again.count() == 4);
}

}  // namespace ecsd::test::handover_test
