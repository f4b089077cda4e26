#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <memory>
#include <string>

#include "server/cluster/rig.hpp"

namespace ecsd::test::founding_test {

using namespace std::chrono_literals;

Id make_world(FakeDisk& disk, std::uint32_t entities) {
    TestServer server(disk);
    server.spawn(entities);
    server.close();
    return server.journal().manifest().world;
}

TEST_CASE("empty members wait a little, and then found one world") {
    Cluster cluster;
    for (const std::size_t number : {0, 1, 2}) {
        cluster.start(number);
    }
    cluster.run(1500ms);
    CHECK_FALSE(cluster.etcd.view().record);
    CHECK(Guest(cluster, 0).farewell().value().code == ErrorCode::not_leader);
    cluster.await_in_sync("012");
    Guest(cluster, cluster.await_leader()).spawn();
    for (const std::size_t number : {0, 1, 2}) {
        CHECK(cluster[number].member().world() == cluster.etcd.view().record.value().world);
        CHECK(cluster[number].sequence() == 1);
    }
}

TEST_CASE("empty members leave the founding to one that holds a world, however slowly it starts") {
    Cluster cluster;
    const auto world = make_world(*cluster.disks[2], 5);
    cluster.start(0);
    cluster.start(1);
    cluster.run(1s);
    cluster.start(2).is_busy = true;
    cluster.run(5s);
    CHECK_FALSE(cluster.etcd.view().record);
    cluster[2].is_busy = false;
    CHECK(Guest(cluster, cluster.await_leader()).count() == 5);
    CHECK(cluster.etcd.view().record.value().world == world);
}

TEST_CASE("a directory of release 1.0 founds a cluster") {
    Files files;
    for (const auto& entry :
         std::filesystem::directory_iterator(ECSD_SOURCE_DIR "/tests/golden/1.0/world")) {
        std::ifstream in(entry.path(), std::ios::binary);
        files[entry.path().filename()] = {std::istreambuf_iterator<char>(in), {}};
    }
    FakeDisk alone(files);
    const auto hash = TestServer(alone).hash();
    Cluster cluster;
    cluster.disks[0] = std::make_unique<FakeDisk>(files);
    for (const std::size_t number : {0, 1, 2}) {
        cluster.start(number);
    }
    cluster.await_in_sync("012");
    CHECK(cluster[1].hash() == hash);
    cluster.crash(0);
    require_same_world(cluster[cluster.await_leader()], cluster[1]);
    cluster.start(0);
    cluster.await_in_sync("012");
    require_same_world(cluster[0], cluster[1]);
}

TEST_CASE("nothing is served with fewer copies than are asked for, as after founding") {
    Cluster cluster;
    make_world(*cluster.disks[0], 1);
    cluster.settings.min_copies = GENERATE(1, 2);
    cluster.start(0);
    cluster.run(3s);
    CHECK(cluster.in_sync() == "0");
    CHECK(Guest(cluster, 0).welcome().has_value() == (cluster.settings.min_copies == 1));
}

TEST_CASE("a directory with another world neither follows nor leads, and keeps that world") {
    Cluster cluster;
    cluster.found(2);
    // A test server's ids come from what its directory holds.
    cluster.disks[2] = std::make_unique<FakeDisk>(Files{{"lost+found", ""}});
    const auto world = make_world(*cluster.disks[2], 7);
    cluster.start(2);
    cluster.run(1s);
    CHECK(cluster[2].stopped.value().code == ErrorCode::wrong_world);
    cluster.crash(2);
    const TestServer alone(*cluster.disks[2]);
    CHECK(alone.journal().manifest().world == world);
    CHECK(alone.store.world().entities().size() == 7);
}

TEST_CASE("a copy of the founder's directory joins, unless it has changes of its own") {
    const bool has_changes = GENERATE(false, true);
    Cluster cluster;
    make_world(*cluster.disks[0], 1);
    cluster.disks[2] = std::make_unique<FakeDisk>(cluster.disks[0]->files());
    if (has_changes) {
        make_world(*cluster.disks[2], 1);
    }
    cluster.start(0);
    cluster.start(1);
    Guest(cluster, cluster.await_leader()).spawn();
    for (int start = 0; start < 2; ++start) {
        cluster.start(2);
        cluster.run(1s);
        CHECK(cluster[2].stopped.has_value() == has_changes);
        CHECK(names_in(cluster.disks[2]->files(), journal::cut_prefix).empty() == has_changes);
        cluster.crash(2);
    }
}

TEST_CASE("no member founds a second cluster once the record is lost") {
    Cluster cluster;
    cluster.found(2);
    cluster.crash(0);
    cluster.crash(1);
    cluster.etcd.erase_record();
    for (const std::size_t number : {1, 2, 3}) {
        cluster.start(number);
    }
    cluster.run(4s);
    CHECK_THAT(cluster[2].member().status().problem, contains("must be recovered"));
    CHECK_FALSE(cluster.etcd.view().record);
}

TEST_CASE("empty members that have learnt of a cluster found no other") {
    Cluster cluster;
    cluster.found(2);
    cluster.crash(0);
    cluster.crash(1);
    cluster.start(2);
    cluster.run(500ms);
    cluster.crash(2);
    cluster.etcd.erase_record();
    cluster.start(2);
    cluster.run(6s);
    CHECK_FALSE(cluster.etcd.view().record);
}

TEST_CASE("a member's directory serves no other cluster, nor alone, nor as a replica") {
    Cluster cluster;
    cluster.found(2);
    const std::size_t number = GENERATE(0, 1);
    cluster.crash(number);
    FakeDisk& disk = *cluster.disks.at(number);
    const auto before = disk.files();
    CHECK_THAT(TestServer(disk).refusal.value().message, contains("needs --etcd and --cluster"));
    CHECK_THAT(Follower(disk).refusal.value().message, contains("member of a cluster"));
    cluster.settings.name = "other";
    CHECK_THAT(cluster.start(number).stopped.value().message, contains("belongs to the cluster"));
    CHECK(disk.files() == before);
}

TEST_CASE("a replica's directory founds no cluster") {
    Cluster cluster;
    FakeDisk leaders_disk;
    {
        Leader leader(leaders_disk);
        Follower follower(*cluster.disks[0]);
        follower.follow(leader.site);
        follower.close();
    }
    cluster.start(0);
    cluster.run(3s);
    CHECK_FALSE(cluster.etcd.view().record);
}

TEST_CASE("a member that has lost its world is a newcomer, even if it keeps its own file") {
    Cluster cluster;
    cluster.found(2);
    Guest(cluster, 0).spawn();
    const auto id = cluster[1].member().status().member;
    const auto own_file = *cluster.disks[1]->files().find(journal::member_name);
    cluster.crash(0);
    cluster.crash(1);
    cluster.disks[1] =
        std::make_unique<FakeDisk>(GENERATE(false, true) ? Files{own_file} : Files{});
    CHECK(cluster.start(1).member().status().member != id);
    cluster.run(7s);
    CHECK(cluster.term() == 1);

    cluster.start(0);
    cluster.run(1s);
    Guest::for_status(cluster, 0).answer({watching::Recover{true}});
    CHECK(Guest(cluster, cluster.await_leader()).count() == 3);
    cluster.await_in_sync("01");
}

TEST_CASE("a member says how to go back if empty ones have founded its cluster anew") {
    Cluster cluster;
    cluster.found(2);
    cluster.crash(0);
    cluster.crash(1);
    cluster.run(3s);
    cluster.etcd.erase_record();
    cluster.is_put_back = true;
    cluster.start(2);
    cluster.start(3);
    cluster.await_in_sync("23");
    cluster.start(0);
    cluster.run(1s);
    CHECK_THAT(cluster[0].stopped.value().message, contains("delete the cluster's keys"));

    for (const std::size_t number : {0, 2, 3}) {
        cluster.wipe(number);
    }
    cluster.etcd.erase_record();
    cluster.start(1);
    cluster.start(2);
    cluster.run(3s);
    Guest::for_status(cluster, 1).answer({watching::Recover{true}});
    CHECK(Guest(cluster, cluster.await_leader()).count() == 2);
}

}  // namespace ecsd::test::founding_test
