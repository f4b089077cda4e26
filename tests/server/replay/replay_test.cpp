#include <filesystem>

#include "replay/moment.hpp"
#include "replay/player.hpp"
#include "server/replay/recorded_world.hpp"
#include "support/random.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::replay_test {

void fail_on_warning(std::string_view message) {
    FAIL(message);
}

/// Sequence 20 to 34 can be reached, and the kept mark `save` at 5.
void play_and_prune(RecordedWorld& world) {
    world.play_to(5);
    world.client().mark("save", {.keep = true}).value();
    for (const std::uint64_t sequence : {10, 20, 30}) {
        world.play_to(sequence);
        world.client().snapshot().value();
    }
    world.play_to(34);
    world.stop();
}

TEST_CASE("replay to any number or time gives the hash that the live world had") {
    RecordedWorld world;
    world.play_to(6);
    world.client().snapshot().value();
    world.play_to(9);
    world.stop();
    world.start();
    world.play_to(11);
    world.client().mark("save", {.keep = true}).value();
    world.play_to(14);
    world.stop();

    CHECK(last_line_of(world.replay()) == world.last_line(14));
    for (std::uint64_t sequence = 0; sequence <= world.end(); ++sequence) {
        const auto number = std::to_string(sequence);
        const auto expected = world.last_line(sequence);
        CHECK(last_line_of(world.replay({"--until", number})) == expected);
        CHECK(last_line_of(world.replay({"--since", "0", "--until", number})) == expected);
        CHECK(last_line_of(world.replay({"--until", number, "--verify"})) == expected);
        CHECK(last_line_of(world.replay({"--until", to_rfc_3339(world.times[sequence])})) ==
              expected);
    }
}

TEST_CASE("a player gets from any moment to any other") {
    RecordedWorld world;
    world.play_to(7);
    world.client().snapshot().value();
    world.play_to(12);
    world.client().mark("save", {.keep = true}).value();
    world.play_to(90);
    world.client().snapshot().value();
    world.play_to(93);

    const auto recording = replay::Recording::open(world.directory(), fail_on_warning).value();
    replay::OfflineStore store;
    replay::Player player(recording, store);
    const std::vector<std::uint64_t> moments{0, 1, 6, 7, 8, 12, 13, 89, 90, 93};
    for (const auto from : moments) {
        for (const auto to : moments) {
            player.seek(Sequence{from}).value();
            player.seek(Sequence{to}).value();
            REQUIRE(store.sequence() == Sequence{to});
            REQUIRE(world::state_hash(store.world()) == world.hashes[to]);
        }
    }
}

TEST_CASE("a player with waypoints gets to any moment and steps back without the disk") {
    RecordedWorld world;
    world.play_to(20);
    world.client().snapshot().value();
    world.play_to(120);
    world.stop();

    const auto recording = replay::Recording::open(world.directory(), fail_on_warning).value();
    replay::OfflineStore store;
    replay::Player player(recording, store);
    const auto visit = [&](std::uint64_t moment) {
        player.seek(Sequence{moment}).value();
        REQUIRE(world::state_hash(store.world()) == world.hashes[moment]);
    };
    Random random(GENERATE(1, 2, 3));
    player.keep_waypoints({.count = 12 + random.below(30U), .least_gap = {}});
    for (int i = 0; i < 60; ++i) {
        visit(random.below(121U));
    }

    visit(120);
    flip_bit(world.file("snapshot-"), std::filesystem::file_size(world.file("snapshot-")) - 70);
    for (std::uint64_t moment = 119; moment > 80; --moment) {
        visit(moment);
    }
}

TEST_CASE("a label stands for its moment and a mistyped one gets a suggestion") {
    RecordedWorld world;
    world.play_to(3);
    world.client().mark("before-raid").value();
    world.play_to(5);
    world.client().snapshot().value();
    world.play_to(7);
    world.client().mark("after-raid").value();
    world.play_to(9);

    CHECK(last_line_of(world.replay({"--until", "before-raid"})) == world.last_line(3));
    CHECK(last_line_of(world.replay({"--until", "after-raid"})) == world.last_line(7));
    CHECK_THAT(refusal_of(world.replay({"--until", "befor-raid"})),
               contains("2 ecsd: --until: no mark has the label \"befor-raid\"") &&
                   contains("Did you mean \"before-raid\"?"));
}

TEST_CASE("a time reads the same in any zone and one with no zone is refused") {
    const auto in_utc = [](std::string_view text) {
        const auto time = from_rfc_3339(text);
        return time ? to_rfc_3339(*time) : time.error().message;
    };
    CHECK(from_rfc_3339("2001-09-09T01:46:40.000001Z").value().time_since_epoch().count() ==
          1'000'000'000'000'001);
    CHECK(in_utc("2024-03-01T00:30:00+01:00") == "2024-02-29T23:30:00.000000Z");
    CHECK(in_utc("2025-12-31 20:00:00.25-05:30") == "2026-01-01T01:30:00.250000Z");
    CHECK(in_utc("2026-03-01t14:05:09.123456789z") == "2026-03-01T14:05:09.123456Z");
    CHECK_THAT(in_utc("2026-03-01T14:05:09"), contains("no time zone"));
    for (const auto* text : {"2026-02-29T00:00:00Z", "2026-03-01T24:00:00Z"}) {
        CHECK_THAT(in_utc(text), contains("no such time"));
    }
    for (const auto* text : {"2026-03-01", "2026-03-01T14:05Z", "2026-03-01T14:05:09.Z",
                             "2026-03-01T14:05:09+01", "2026-03-01T14:05:09Z "}) {
        CHECK_THAT(in_utc(text), contains("is not an RFC 3339 time"));
    }
}

TEST_CASE("a recording is not disturbed by a server that goes on writing and pruning") {
    RecordedWorld world({"--retain-age", "0s"});
    world.play_to(8);
    const auto recording = replay::Recording::open(world.directory(), fail_on_warning).value();
    const auto first_segment = world.file("journal-");
    world.play_to(10);
    CHECK(last_line_of(world.replay({"--verify"})) == world.last_line(10));
    for (const std::uint64_t sequence : {12, 14, 16}) {
        world.play_to(sequence);
        world.client().snapshot().value();
    }
    world.stop();
    REQUIRE_FALSE(std::filesystem::exists(first_segment));

    replay::OfflineStore store;
    replay::Player player(recording, store);
    player.seek(recording.end()).value();
    CHECK(world::state_hash(store.world()) == world.hashes[8]);
    CHECK(player.peek().value() == nullptr);
}

TEST_CASE("no command changes the directory that it reads") {
    RecordedWorld world;
    world.play_to(6);
    world.client().snapshot().value();
    world.play_to(9);
    world.stop(SIGKILL);
    const auto before = world.contents();

    CHECK(world.replay({"--verify", "--into", world.beside("fork")}).status == 0);
    CHECK(run(world.command("repair", {"--into", world.beside("repaired")})).status == 0);
    CHECK_THAT(refusal_of(world.replay({"--into", world.directory() + "/fork"})),
               contains("2 ecsd: ") && contains("is inside"));
    CHECK((world.contents() == before));
}

TEST_CASE("a moment that cannot be reached is refused with what can") {
    RecordedWorld world({"--retain-age", "0s"});
    play_and_prune(world);
    const auto reach =
        contains("sequence 20 to 34 can be reached, and the kept mark \"save\" at 5");

    CHECK(last_line_of(world.replay({"--until", "20"})) == world.last_line(20));
    CHECK_THAT(refusal_of(world.replay({"--until", "19"})),
               contains("1 ecsd: --until: sequence 19 is in pruned history") && reach);
    CHECK_THAT(refusal_of(world.replay({"--since", "0"})),
               contains("1 ecsd: --since: sequence 0 is in pruned history") && reach);
    CHECK_THAT(refusal_of(world.replay({"--since", "save"})),
               contains("what came after sequence 5 is in pruned history") && reach);
    CHECK_THAT(refusal_of(world.replay({"--until", to_rfc_3339(world.times[8])})),
               contains("1 ecsd: ") && contains("is in pruned history") && reach);
    CHECK_THAT(refusal_of(world.replay({"--until", "35"})),
               contains("2 ecsd: --until: sequence 35 is past the end") && reach);
    CHECK_THAT(refusal_of(world.replay({"--since", "30", "--until", "29"})),
               contains("2 ecsd: --since is sequence 30, which comes after --until"));
}

TEST_CASE("a kept mark outlives pruning and the manifest") {
    RecordedWorld world({"--retain-age", "0s"});
    play_and_prune(world);

    for (const auto& moment :
         {std::string("save"), std::string("5"), to_rfc_3339(world.times[5])}) {
        CHECK(last_line_of(world.replay({"--until", moment})) == world.last_line(5));
    }
    CHECK(last_line_of(world.replay({"--until", "save", "--verify"})) == world.last_line(5));
    CHECK_THAT(world.replay({"--verify"}).out,
               contains("3 snapshots, of which replay reproduced 1"));

    std::filesystem::remove(world.file("world"));
    const auto rescued = world.replay({"--until", "save", "--into", world.beside("fork")});
    CHECK(last_line_of(rescued) == world.last_line(5));
    CHECK_THAT(rescued.err, contains("world is missing"));
}

TEST_CASE("a bad command line is refused with its cause") {
    const TemporaryDirectory folder;
    const auto empty = folder.path().string();
    const auto refusal = [](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), ECSD_PROGRAM);
        const auto finished = run(arguments);
        CHECK(finished.status == 2);
        CHECK(finished.out.empty());
        return finished.err;
    };
    CHECK_THAT(refusal({"rplay", empty}), contains("Did you mean \"replay\"?"));
    CHECK_THAT(refusal({"replay", empty, "--untl", "5"}), contains("Did you mean \"--until\"?"));
    CHECK_THAT(refusal({"repair", empty, "--int", "new"}), contains("Did you mean \"--into\"?"));
    CHECK_THAT(refusal({"replay", empty, "5"}), contains("one argument too many"));
    CHECK_THAT(refusal({"replay"}), contains("DIR is required"));
    CHECK_THAT(refusal({"--memory", "replay", empty}), contains("cannot come before"));
    CHECK_THAT(refusal({"replay", empty, "--max-work", "5"}), contains("requires --serve"));
    CHECK_THAT(refusal({"replay", empty}), contains("is not an ecsd data directory"));
    CHECK_THAT(refusal({"replay", empty + "/\x1b[2J"}), contains("\\u001b[2J does not exist"));
    CHECK_THAT(refusal({"repair", empty, "--into", empty + "-new"}),
               contains("is not an ecsd data directory"));
    CHECK(std::filesystem::is_empty(empty));
}

}  // namespace ecsd::test::replay_test
