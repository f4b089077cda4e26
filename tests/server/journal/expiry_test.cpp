#include "server/journal/test_server.hpp"

namespace ecsd::test::expiry_test {

using namespace std::chrono_literals;
using std::chrono::microseconds;

void spawn_spark(TestServer& server, microseconds ttl) {
    REQUIRE_FALSE(
        server.run({model::Spawn{1, {}, model::Names{"spark"}, {}, {ttl.count()}}}).error);
    server.settle();
}

microseconds time_left(TestServer& server) {
    server.journal();
    const auto reply = server.run({model::Get{model::Names{"spark"}, {.ttls = true}}});
    return microseconds{reply.answers.at(0).rows.at(0).ttl_us};
}

void idle(TestServer& server, std::chrono::seconds time) {
    for (; time > 0s; --time) {
        server.clock.advance(1s);
        server.journal().upkeep();
        server.settle();
    }
}

void check_expires_after(TestServer& server, microseconds time) {
    REQUIRE(time_left(server) == time);
    server.clock.advance(time - 1us);
    CHECK(time_left(server) == 1us);
    server.clock.advance(1us);
    CHECK(server.run({model::Query{}}).answers.at(0).count == 0);
}

/// A week later by either clock.
FakeClock later() {
    FakeClock clock;
    clock.advance(24h * 7);
    return clock;
}

TEST_CASE("a deadline survives a clean restart and time with the server down does not count") {
    const bool has_snapshot = GENERATE(false, true);
    FakeDisk disk;
    TestServer first(disk);
    first.clock.advance(3s);
    spawn_spark(first, 10s);
    first.clock.advance(1500ms);
    if (has_snapshot) {
        first.snapshot();
        first.settle();
    }
    first.clock.advance(250ms);
    first.close();

    TestServer second(disk, {}, {}, later());
    CHECK(second.hash() == first.hash());
    second.clock.wall += 1h;
    check_expires_after(second, 8250ms);
    second.close();

    // Replay needs no clock to do the same.
    const TestServer third(disk);
    CHECK(third.sequence() == 2);
    CHECK(third.hash() == second.hash());
}

TEST_CASE("a crash after a long idle time sets deadlines back by at most about a second") {
    const auto sync = GENERATE(journal::SyncMode::always, journal::SyncMode::interval);
    FakeDisk disk;
    TestServer first(disk, {.sync = sync});
    spawn_spark(first, 100s);
    idle(first, 60s);
    first.clock.advance(900ms);

    FakeDisk after(disk.after_power_loss(FakeDisk::Loss::everything));
    TestServer second(after, {}, {}, later());
    CHECK(second.sequence() == 1);
    CHECK(time_left(second) >= 39100ms);
    CHECK(time_left(second) <= 41s);
}

TEST_CASE("an idle world with no deadlines writes nothing") {
    FakeDisk disk;
    TestServer server(disk);
    spawn_spark(server, 2s);
    idle(server, 2s);
    server.store.expire();
    server.settle();
    const auto written = server.journal().admin().stats()->written_bytes;
    idle(server, 5s);
    CHECK(server.journal().admin().stats()->written_bytes == written);
}

TEST_CASE("a deadline survives in a snapshot alone and in a backup") {
    FakeDisk disk;
    TestServer server(disk);
    server.clock.advance(100s);
    spawn_spark(server, 10s);
    server.snapshot();
    server.settle();

    auto files = disk.files();
    REQUIRE(files.erase(names_in(files, journal::segment_prefix).at(0)) == 1);
    FakeDisk copy(GENERATE(false, true) ? files : server.read_backup(server.begin_backup()));
    TestServer restored(copy, {}, {}, later());
    check_expires_after(restored, 10s);
}

}  // namespace ecsd::test::expiry_test
