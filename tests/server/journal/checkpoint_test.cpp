#include <set>

#include "server/journal/test_server.hpp"

namespace ecsd::test::checkpoint_test {

using namespace std::chrono_literals;

std::vector<std::string> checkpoints_of(const FakeDisk& disk) {
    return names_in(disk.files(), journal::checkpoint_prefix);
}

/// A change that takes this long to make.
void change_slowly(TestServer& server, std::chrono::milliseconds time) {
    server.clock.each_reading = time;
    server.spawn();
    server.clock.each_reading = {};
    server.settle();
}

TEST_CASE("changes that are slow to replay bring a checkpoint that costs no history") {
    FakeDisk disk;
    TestServer server(disk);
    for (int i = 0; i < 20; ++i) {
        server.clock.advance(1s);
        server.change();
    }
    CHECK(checkpoints_of(disk).empty());

    std::set<std::string> seen;
    for (int i = 0; i < 30; ++i) {
        change_slowly(server, 250ms);
        const auto now = checkpoints_of(disk);
        REQUIRE(now.size() <= 1);
        seen.insert(now.begin(), now.end());
    }
    CHECK(seen.size() >= 3);
    CHECK(seen.size() <= 15);
    CHECK(names_in(disk.files(), journal::segment_prefix).size() == 1);
    CHECK(server.journal().admin().stats()->oldest_sequence == Sequence{});

    const auto killed = disk.after_kill();
    const TestServer restarted(*killed);
    CHECK(restarted.hash() == server.hash());
    CHECK_THAT(restarted.logged(), contains("replayed the journal from sequence "));
    CHECK_THAT(restarted.logged(), !contains("from sequence 0 "));

    server.change_and_snapshot();
    CHECK(checkpoints_of(disk).empty());
}

TEST_CASE("a clean stop writes a checkpoint only if that saves time") {
    const bool is_slow = GENERATE(false, true);
    FakeDisk disk;
    TestServer server(disk);
    change_slowly(server, is_slow ? 300ms : 1ms);
    REQUIRE(checkpoints_of(disk).empty());
    server.close();
    CHECK(checkpoints_of(disk).size() == (is_slow ? 1 : 0));

    FakeDisk after(disk.after_power_loss(FakeDisk::Loss::everything));
    TestServer restarted(after);
    CHECK(restarted.hash() == server.hash());
    CHECK_THAT(restarted.logged(), !contains("not clean"));
}

TEST_CASE("recovery does without a checkpoint that is damaged or gone") {
    FakeDisk disk;
    TestServer server(disk);
    change_slowly(server, 2s);
    server.change();
    const auto name = checkpoints_of(disk).at(0);
    const bool is_gone = GENERATE(false, true);
    is_gone ? disk.remove(name) : disk.flip(name, disk.files()[name].size() - 70);

    const TestServer restarted(disk);
    restarted.journal();
    CHECK(restarted.hash() == server.hash());
    CHECK(checkpoints_of(disk).empty());
}

TEST_CASE("a long recovery says how far it has come") {
    FakeDisk disk;
    TestServer server(disk);
    for (int i = 0; i < 10; ++i) {
        server.change();
    }
    FakeClock slow;
    slow.each_reading = 1s;
    const TestServer restarted(disk, {}, {}, slow);
    CHECK_THAT(restarted.logged(), contains("recovering: replayed 4 of 10 changes"));
    CHECK_THAT(restarted.logged(), !contains("replayed 5 of"));
}

}  // namespace ecsd::test::checkpoint_test
