// What becomes of a data directory that others change or share.

#include <algorithm>

#include "server/journal/test_server.hpp"

namespace ecsd::test::directory_test {

using namespace std::chrono_literals;
using journal::SyncMode;
using Names = std::vector<std::string>;

SyncMode every_mode() {
    return GENERATE(SyncMode::always, SyncMode::interval, SyncMode::never);
}

void change_over_segments(TestServer& server) {
    server.change_and_snapshot();
    while (names_in(server.disk.files(), journal::segment_prefix).size() < 4) {
        server.change();
    }
}

TEST_CASE("no change is released once a file that the world needs has gone") {
    const std::string prefix = GENERATE("journal-", "snapshot-");
    const std::size_t from_end = GENERATE(1, 2);
    const std::string how = GENERATE("removed", "moved", "cut", "replaced");
    FakeDisk disk;
    TestServer server(disk, {.segment_bytes = 1000});
    change_over_segments(server);
    const auto names = names_in(disk.files(), prefix);
    const auto name = names.at(names.size() - std::min(from_end, names.size()));
    CAPTURE(name, how);
    if (how == "cut") {
        disk.open(name, FakeDisk::Access::write)->truncate(10);
    } else if (how == "moved") {
        disk.rename(name, "elsewhere");
    } else {
        disk.remove(name);
    }
    if (how == "replaced") {
        const bool is_being_written = prefix == "journal-" && from_end == 1;
        disk.create(name)->reserve(is_being_written ? 100'000 : 10);
    }

    const auto released = server.journal().released();
    server.change();
    CHECK(server.journal().released() == released);
    REQUIRE(server.failures.size() == 1);
    CHECK_THAT(server.failures[0].message, contains(name));

    FakeDisk after(disk.after_power_loss(FakeDisk::Loss::everything));
    const TestServer restarted(after);
    restarted.journal();
    CHECK(restarted.hash() == server.hash());
}

TEST_CASE("a stop saves a world whose segment has gone") {
    FakeDisk disk;
    TestServer server(disk);
    server.change();
    disk.remove(names_in(disk.files(), journal::segment_prefix).back());
    CHECK_FALSE(server.journal().close());
    CHECK(TestServer(disk).hash() == server.hash());
}

TEST_CASE("a directory that has been emptied gets nothing more") {
    FakeDisk disk;
    TestServer server(disk);
    server.change();
    for (const auto& name : disk.list()) {
        disk.remove(name);
    }
    const auto released = server.journal().released();
    server.change();
    CHECK(server.journal().released() == released);
    CHECK(server.failures.size() == 1);
    CHECK(disk.files().empty());
}

TEST_CASE("history that the world does not need may be removed by hand") {
    FakeDisk disk;
    TestServer server(disk, {.segment_bytes = 1000});
    change_over_segments(server);
    disk.remove(names_in(disk.files(), journal::segment_prefix).front());
    server.change();
    CHECK(server.failures.empty());
}

TEST_CASE("a start is refused without the newest segment") {
    const auto sync = every_mode();
    const int changes = GENERATE(0, 1, 12, 13, 14, 15, 30);
    FakeDisk disk;
    TestServer server(disk, {.sync = sync, .segment_bytes = 1000});
    for (int i = 0; i < changes; ++i) {
        server.change();
    }
    auto files = disk.after_power_loss(FakeDisk::Loss::everything);
    const auto newest = names_in(files, journal::segment_prefix).back();
    files.erase(newest);

    FakeDisk without(files);
    const auto refusal = TestServer(without).refusal.value();
    CHECK(refusal.code == ErrorCode::damaged);
    CHECK_THAT(refusal.message, contains(newest + " is missing"));
    CHECK(without.files() == files);
}

Files others() {
    return {{"unfinished-novel.txt", "It was a dark"},
            {"unfinished-kept-ideas", "a game about"},
            {"unfinished-snapshot-00000000000000000007", "a namesake"},
            {"unfinished-", ""},
            {"kept-recipes", "flour"},
            {"notes", ""}};
}

TEST_CASE("no world is made among other things") {
    auto candidates = others();
    candidates.insert({{"world", "a map"}, {"unfinished-world", "half a map"}});
    for (const auto& file : candidates) {
        FakeDisk disk(Files{file});
        CHECK_THAT(TestServer(disk).refusal.value().message,
                   contains("is not empty: it holds \"" + file.first + "\""));
        CHECK(disk.files() == Files{file});
    }
    FakeDisk fresh(Files{{"lost+found", ""}, {"unfinished-world", ""}});
    TestServer(fresh).change();
}

TEST_CASE("a world opens beside other files and removes only what it left unfinished") {
    FakeDisk original;
    TestServer server(original);
    server.change_and_snapshot();
    FakeDisk elsewhere(Files{{"lost+found", ""}});
    TestServer(elsewhere).change_and_snapshot();

    auto files = original.files();
    const auto snapshot = names_in(files, journal::snapshot_prefix).at(0);
    files["unfinished-kept-ours"] = files[snapshot].substr(0, 100);
    files["unfinished-checkpoint-00000000000000000009"] = "";
    auto expected = others();
    expected["unfinished-kept-theirs"] = elsewhere.files().at(snapshot);
    files.insert(expected.begin(), expected.end());

    FakeDisk disk(files);
    TestServer restarted(disk);
    CHECK(restarted.mark("recipes", true)->error.value().code == ErrorCode::name_taken);
    restarted.close();
    CHECK(restarted.hash() == server.hash());
    const auto left = disk.files();
    CHECK(std::ranges::includes(left, expected));
    CHECK(names_in(left, "unfinished-") == names_in(expected, "unfinished-"));
}

TEST_CASE("a mark is kept only while it has its file") {
    FakeDisk disk;
    TestServer server(disk, {.retain_bytes = 1});
    server.mark("save", true);
    server.settle();
    REQUIRE(server.journal().admin().stats()->marks[0].kept);
    SECTION("it stays as a plain mark while history reaches it") {
        disk.remove("kept-save");
        CHECK_FALSE(server.journal().admin().stats()->marks[0].kept);
    }
    SECTION("and otherwise its label is free again") {
        server.change_and_snapshot();
        server.change_and_snapshot();
        disk.remove("kept-save");
        CHECK_FALSE(server.mark("save", false)->error);
        CHECK(server.journal().admin().stats()->marks[0].sequence == Sequence{2});
    }
}

void pass(TestServer& server, std::chrono::seconds time) {
    server.clock.advance(time);
    server.journal().upkeep();
    server.settle();
}

TEST_CASE("history ages only while its world runs") {
    FakeDisk disk;
    TestServer first(disk);
    for (int i = 0; i < 4; ++i) {
        first.mark("m" + std::to_string(i), false);
        first.change_and_snapshot();
    }
    first.close();

    FakeClock later = first.clock;
    later.advance(8 * 24h);
    TestServer second(disk, {}, {}, later);
    pass(second, 1s);
    CHECK(second.labels().size() == 4);
    pass(second, 4 * 24h);
    second.close();

    TestServer third(disk);
    pass(third, 2 * 24h);
    CHECK(third.labels().size() == 4);
    pass(third, 2 * 24h);
    CHECK(third.labels() == Names{"m3"});
}

TEST_CASE("a wrong clock neither prunes nor stops the hourly snapshots") {
    FakeDisk disk;
    TestServer server(disk);
    const auto snapshots = [&] { return server.journal().admin().stats()->snapshots; };
    for (int i = 0; i < 4; ++i) {
        server.change_and_snapshot();
    }
    const auto error = GENERATE(365 * 24h, -365 * 24h);
    server.clock.wall += error;
    server.change();
    pass(server, 3s);
    CHECK(snapshots() == 4);
    server.change_and_snapshot();

    server.clock.wall -= error;
    server.change();
    pass(server, 59min);
    CHECK(snapshots() == 5);
    pass(server, 2min);
    CHECK(snapshots() == 6);
}

}  // namespace ecsd::test::directory_test
