#include <algorithm>

#include "journal/files/founding.hpp"
#include "journal/recovery.hpp"
#include "server/journal/test_server.hpp"

namespace ecsd::test::snapshot_test {

using namespace std::chrono_literals;
using journal::Settings;
using journal::SyncMode;
using Lane = journal::Scheduler::Lane;
using Names = std::vector<std::string>;

Names snapshots_of(const FakeDisk& disk) {
    return names_in(disk.files(), journal::snapshot_prefix);
}

/// Recovers from the oldest snapshot, and so needs every record since.
std::string hash_from_oldest_snapshot(Files files) {
    const auto snapshots = names_in(files, journal::snapshot_prefix);
    std::for_each(snapshots.begin() + 1, snapshots.end(), [&](auto& name) { files.erase(name); });
    FakeDisk disk(files);
    const TestServer server(disk);
    server.journal();
    return server.hash();
}

TEST_CASE("a snapshot that fails leaves nothing behind") {
    const bool is_killed = GENERATE(false, true);
    const bool is_kept = GENERATE(false, true);
    FakeDisk disk;
    TestServer server(disk, {.reserve_bytes = 500});
    server.change();
    const auto before = disk.files();
    server.scheduler.kills_children = is_killed;
    disk.capacity_bytes = is_killed ? UINT64_MAX : disk.used_bytes() + 100;
    const auto answer = is_kept ? server.mark("save", true) : server.snapshot();
    server.settle();

    CHECK(answer->error.value().code == (is_killed ? ErrorCode::disk_error : ErrorCode::disk_full));
    CHECK(disk.files() == before);
    CHECK(server.labels().empty());
    server.scheduler.kills_children = false;
    disk.capacity_bytes = UINT64_MAX;
    server.change_and_snapshot();
}

TEST_CASE("a snapshot gets its name only when the journal is synced up to it") {
    FakeDisk disk;
    TestServer server(disk, {.sync = SyncMode::never});
    server.spawn();
    const auto answer = server.snapshot();
    REQUIRE(server.scheduler.end_child());
    while (server.scheduler.step(Lane::chores)) {
    }
    CHECK(snapshots_of(disk).empty());
    CHECK_FALSE(answer->is_given);

    server.scheduler.drain();
    CHECK(answer->is_given);
    const auto files = disk.after_power_loss(FakeDisk::Loss::everything);
    CHECK(names_in(files, journal::snapshot_prefix).size() == 1);
}

TEST_CASE("pruning by size or age keeps two snapshots and every record since the older") {
    const bool by_age = GENERATE(false, true);
    FakeDisk disk;
    TestServer server(disk, {.reserve_bytes = 0,
                             .retain_bytes = by_age ? mebibyte : 5000,
                             .retain_age = by_age ? 35s : 1000s});
    std::size_t most = 0;
    for (std::size_t round = 1; round <= 20; ++round) {
        server.clock.advance(10s);
        server.change_and_snapshot();
        const auto count = snapshots_of(disk).size();
        most = std::max(most, count);
        REQUIRE(count >= std::min<std::size_t>(round, 2));
        REQUIRE(hash_from_oldest_snapshot(disk.files()) == server.hash());
        REQUIRE((by_age ? count <= 5 : count == 2 || disk.used_bytes() < 5400));
    }
    CHECK(most > 2);

    server.clock.advance(10'000s);
    server.journal().upkeep();
    server.settle();
    CHECK(snapshots_of(disk).size() == 2);
    CHECK(server.journal().admin().stats()->oldest_sequence == Sequence{19});
    CHECK(hash_from_oldest_snapshot(disk.files()) == server.hash());
}

TEST_CASE("a file that pruning could not remove leaves no gap in the history") {
    FakeDisk disk;
    TestServer server(disk, {.reserve_bytes = 0, .retain_bytes = 1});
    server.change_and_snapshot();
    disk.fails = [](const FakeDisk::Step& step) {
        return step.kind == FakeDisk::Step::Kind::remove;
    };
    server.change_and_snapshot();
    REQUIRE_THAT(server.logged(), contains("cannot change data/journal-"));
    disk.fails = [](const FakeDisk::Step&) { return false; };
    SECTION("it goes with the next ones") {
        server.change_and_snapshot();
    }
    SECTION("it goes after a pause, though nothing changes") {
        server.clock.advance(journal::Pruner::pause_after_failure);
        server.journal().upkeep();
        server.settle();
    }

    CHECK(names_in(disk.files(), journal::segment_prefix).size() == 1);
    CHECK(snapshots_of(disk).size() == 2);
}

TEST_CASE("a snapshot that has rotted is not one of the two that pruning keeps") {
    FakeDisk disk;
    TestServer server(disk, {.reserve_bytes = 0, .retain_bytes = 1});
    server.change_and_snapshot();
    server.change_and_snapshot();
    const auto before = snapshots_of(disk);
    disk.flip(before[1], disk.files()[before[1]].size() - 70);
    server.change_and_snapshot();

    REQUIRE(snapshots_of(disk).size() == 2);
    CHECK(snapshots_of(disk)[0] == before[0]);
    CHECK(disk.files().contains("damaged-" + before[1]));
    CHECK(hash_from_oldest_snapshot(disk.files()) == server.hash());
}

TEST_CASE("only kept marks outlive pruning and a restart brings no other back") {
    const Settings settings{.reserve_bytes = 0, .retain_bytes = 1};
    FakeDisk disk;
    TestServer server(disk, settings);
    server.mark("passing", false);
    server.mark("save", true);
    CHECK(server.mark("Save", false)->error.value().code == ErrorCode::name_taken);
    server.change_and_snapshot();
    CHECK(server.labels() == Names{"passing", "save"});
    server.change_and_snapshot();
    CHECK(server.labels() == Names{"save"});

    CHECK(TestServer(*disk.after_kill(), settings).labels() == Names{"save"});
}

TEST_CASE("a backup outlasts pruning and opens as a new world with a parent") {
    FakeDisk disk;
    TestServer server(disk, tiny_settings(SyncMode::never));
    model::Player player(1, 10);
    for (int i = 0; i < 30; ++i) {
        server.play(player);
        server.settle();
    }
    server.mark("save", true);
    server.settle();
    server.spawn();
    const auto hash = server.hash();
    const auto position = server.journal().position();
    const auto names = server.begin_backup();
    for (int i = 0; i < 4; ++i) {
        server.change_and_snapshot();
    }
    REQUIRE(names.front().starts_with(journal::snapshot_prefix));
    REQUIRE_FALSE(disk.files().contains(names.front()));

    FakeDisk copy(server.read_backup(names));
    TestServer restored(copy);
    const auto manifest = restored.journal().manifest();
    CHECK(restored.hash() == hash);
    CHECK(restored.labels() == Names{"save"});
    CHECK(manifest.world != server.journal().manifest().world);
    CHECK(manifest.parent == server.journal().manifest().world);
    CHECK(manifest.parent_position == position);
    CHECK_FALSE(restored.journal().includes(position));
    restored.close();
    CHECK(TestServer(copy).journal().manifest().world == manifest.world);
}

TEST_CASE("a fork opens with its parent's state and is refused without its snapshot") {
    StoreClient parent;
    parent.spawn(3);
    FakeDisk disk;
    REQUIRE(journal::found_world(disk, parent.store, {.sequence = Sequence{1}}, Id{1, 2}, {}));
    auto files = disk.after_power_loss(FakeDisk::Loss::everything);

    FakeDisk whole(files);
    CHECK(TestServer(whole).hash() == parent.hash());
    REQUIRE(files.erase(journal::numbered_name(journal::snapshot_prefix, 0)) == 1);
    FakeDisk bare(files);
    CHECK(TestServer(bare).refusal.value().code == ErrorCode::damaged);
}

}  // namespace ecsd::test::snapshot_test
