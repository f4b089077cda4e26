#include <algorithm>
#include <filesystem>
#include <fstream>

#include "journal/files/snapshot.hpp"
#include "journal/segments/group.hpp"
#include "records/operation_codec.hpp"
#include "replay/salvage.hpp"
#include "replay/verification.hpp"
#include "server/replay/recorded_world.hpp"
#include "support/optimised.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::damage_test {

namespace fs = std::filesystem;

/// Three segments, with snapshots at sequence 7 and 12.
void play_three_segments(RecordedWorld& world) {
    for (const std::uint64_t sequence : {7, 12}) {
        world.play_to(sequence);
        world.client().snapshot().value();
    }
    world.play_to(16);
    world.client().mark("late").value();
    world.play_to(20);
    world.stop();
}

/// Calls `check(name, is_last_segment)` with one bit flipped in that file, for each byte of a small
/// directory.
template <class Check>
void flip_each_byte(RecordedWorld& world, Check check) {
    world.play_to(2);
    world.client().snapshot().value();
    world.play_to(3);
    world.client().mark("save", {.keep = true}).value();
    world.play_to(4);
    world.stop();
    auto files = world.contents();
    // These hold nothing of the world.
    files.erase(journal::lock_name);
    files.erase(journal::spare_name);
    REQUIRE(files.size() == 5);
    const auto last_segment = world.file("journal-", 1).filename();
    for (const auto& [name, content] : files) {
        for (std::size_t offset = 0; offset < content.size(); offset += if_optimised(1, 7)) {
            CAPTURE(name, offset);
            flip_bit(fs::path(world.directory()) / name, offset);
            check(name, name == last_segment);
            flip_bit(fs::path(world.directory()) / name, offset);
        }
    }
}

/// Rewrites the first snapshot, with good checksums, after some operations that no journal has.
void falsify_snapshot(const RecordedWorld& world,
                      const std::vector<records::Operation>& operations) {
    const auto archive = replay::open_archive(world.directory()).value();
    const auto& snapshot = archive.snapshots.at(0);
    replay::OfflineStore store;
    const auto ledger = journal::load_snapshot(snapshot, store).value();
    records::ByteWriter bytes;
    for (const auto& operation : operations) {
        records::write_operation(bytes, operation);
    }
    records::write_end_of_operations(bytes);
    store.load(bytes.bytes()).value();
    const auto disk =
        journal::open_directory(world.directory(), journal::Disk::Access::write).value();
    journal::write_snapshot(*disk->create(snapshot.name), store, ledger, snapshot.header->lineage,
                            1);
}

Finished repair(const RecordedWorld& world) {
    return run(world.command("repair", {"--into", world.beside("repaired")}));
}

TEST_CASE("verification blames the right file for a flipped bit in any byte") {
    RecordedWorld world;
    flip_each_byte(world, [&](const std::string& name, bool /*is_last_segment*/) {
        const replay::Recording recording(replay::open_archive(world.directory()).value(),
                                          [](std::string_view) {});
        replay::OfflineStore store;
        replay::Player player(recording, store);
        const auto found = replay::verify(player, {}, {}).value();
        REQUIRE(found.damage.size() == 1);
        REQUIRE_THAT(found.damage[0], contains(world.directory() + "/" + name + " is damaged"));
    });
}

TEST_CASE("verification lists all the damage within its bounds") {
    RecordedWorld world;
    play_three_segments(world);
    CHECK_THAT(world.replay({"--verify"}).out,
               contains("3 segments, and 2 snapshots, of which replay reproduced 2"));
    world.damage_change(4);
    world.damage_change(6);
    world.damage_change(19);

    const auto all = world.replay({"--verify", "--into", world.beside("fork")});
    CHECK_THAT(refusal_of(all), contains("1 ecsd: ") && contains("is damaged in 3 places") &&
                                    contains("ecsd repair"));
    CHECK_THAT(all.out, contains("after sequence 3 ") && contains("after sequence 5 ") &&
                            contains("after sequence 18 ") && !contains("hash"));
    CHECK_FALSE(fs::exists(world.beside("fork")));
    CHECK(last_line_of(world.replay({"--verify", "--since", "8", "--until", "18"})) ==
          world.last_line(18));
}

TEST_CASE("verification notices a missing segment") {
    RecordedWorld world;
    play_three_segments(world);
    const auto segment = world.file("journal-", GENERATE(1, 2));
    fs::remove(segment);

    const auto finished = world.replay({"--verify"});
    CHECK(finished.status == 1);
    CHECK_THAT(finished.out, contains("missing"));
}

TEST_CASE("verification catches a snapshot that replay does not reproduce") {
    RecordedWorld world;
    play_three_segments(world);
    std::string expected;
    const std::vector<Entity> stranger{{40, 1}};
    SECTION("by its content") {
        falsify_snapshot(world, {records::Spawn{stranger}});
        expected = "and replay gives " + world.hashes[7];
    }
    SECTION("by the generation of a free slot") {
        falsify_snapshot(world, {records::Spawn{stranger}, records::Despawn{stranger}});
        expected = "its free slot 40 is at generation 2, and replay gives 0";
    }
    const auto finished = world.replay({"--verify"});
    CHECK(finished.status == 1);
    CHECK_THAT(finished.out, contains("replay to sequence 7 does not reproduce " +
                                      world.file("snapshot-").string()) &&
                                 contains(expected));
}

TEST_CASE("a snapshot that claims more changes than the journal has is damage") {
    RecordedWorld world;
    world.play_to(7);
    world.client().snapshot().value();
    world.stop(SIGKILL);
    const auto archive = replay::open_archive(world.directory()).value();
    const auto& snapshot = archive.snapshots.at(0);
    auto ledger = journal::read_snapshot_ledger(snapshot).value();
    replay::OfflineStore store;
    store.reset(ledger.sequence = Sequence{9});
    const auto disk =
        journal::open_directory(world.directory(), journal::Disk::Access::write).value();
    journal::write_snapshot(*disk->create(snapshot.name), store, ledger, snapshot.header->lineage,
                            1);

    CHECK_THAT(refusal_of(world.replay({"--until", "8"})), contains("leads to sequence 9"));
    CHECK_THAT(refusal_of(run(world.command("find", {"--where", "Health.hp == -12345"}))),
               contains("leads to sequence 9"));
}

TEST_CASE("a spawn that was refused after a crash is not taken for damage") {
    RecordedWorld world({"--sync", "never"});
    world.play_to(7);
    world.client().snapshot().value();
    world.stop(SIGKILL);
    world.start();
    auto batch = world.client().batch();
    batch.spawn(3);
    batch.despawn(Entity{900, 1});
    REQUIRE_FALSE(batch.execute());
    world.client().snapshot().value();

    CHECK_THAT(world.replay({"--verify"}).out,
               contains("reproduced 2") && contains(world.last_line(7)));
}

TEST_CASE("a torn tail is reported and is not damage") {
    RecordedWorld world;
    world.play_to(5);
    world.stop(SIGKILL);
    world.damage_change(5);

    const auto finished = world.replay({"--verify"});
    CHECK(last_line_of(finished) == world.last_line(4));
    CHECK_THAT(finished.out, contains("torn tail: " + world.file("journal-").string()));
}

TEST_CASE("replay falls back past a damaged snapshot and says so") {
    RecordedWorld world;
    play_three_segments(world);
    const auto snapshot = world.file("snapshot-", 1);
    flip_bit(snapshot, GENERATE(true, false) ? 0 : fs::file_size(snapshot) - 1);

    const auto finished = world.replay();
    CHECK(last_line_of(finished) == world.last_line(20));
    CHECK_THAT(finished.err, contains("warning: " + snapshot.string() + " is damaged"));
}

TEST_CASE("replay stops at damage on its way and at no other") {
    RecordedWorld world;
    play_three_segments(world);
    world.damage_change(4);
    CHECK(last_line_of(world.replay()) == world.last_line(20));
    CHECK_THAT(refusal_of(world.replay({"--since", "0"})),
               contains("1 ecsd: ") && contains("the last good sequence number is 3"));

    world.damage_change(18);
    CHECK(last_line_of(world.replay({"--until", "17"})) == world.last_line(17));
    CHECK_THAT(refusal_of(world.replay()),
               contains("1 ecsd: ") && contains("the last good sequence number is 17"));
}

TEST_CASE("a flipped bit in any byte is salvaged to a moment that the world had") {
    RecordedWorld world;
    flip_each_byte(world, [&](const std::string& /*name*/, bool is_last_segment) {
        replay::OfflineStore store;
        const auto found =
            replay::salvage(replay::open_archive(world.directory()).value(), store).value();
        const auto sequence = number(store.sequence());
        REQUIRE(world::state_hash(store.world()) == world.hashes.at(sequence));
        // Only the last segment has something that no other file has.
        REQUIRE(sequence >= (is_last_segment ? 3U : 4U));
        REQUIRE((sequence == 4 || !found.damage.empty()));
    });
}

TEST_CASE("repair saves what comes before the damage and names the rest") {
    RecordedWorld world;
    play_three_segments(world);
    world.damage_change(14);
    CHECK_THAT(
        refusal_of(run({ECSD_PROGRAM, "--data", world.directory(), "--listen", "127.0.0.1:0"})),
        contains("ecsd repair " + world.directory() + " --into"));

    const auto finished = repair(world);
    CHECK(last_line_of(finished) == world.last_line(13));
    CHECK_THAT(finished.out,
               contains("kept: the world at sequence 13") &&
                   contains("lost: sequence 14 to 20 (7 changes, of which 6 can be read but not "
                            "applied)\n") &&
                   contains("lost: the moment of the mark \"late\""));

    const Daemon daemon({"--data", world.beside("repaired")});
    auto client = connect_to(daemon.address());
    CHECK(client.hash().value() == world.hashes[13]);
    CHECK(client.server().world != world.id);
    for (const Entity entity : client.spawn(20).value()) {
        CHECK(std::ranges::count(world.issued, entity) == 0);
    }
}

TEST_CASE("repair stays above a ceiling that lies beyond the damage") {
    RecordedWorld world;
    world.play_to(5);
    world.stop();
    constexpr std::uint32_t ceiling = 50'000'000;
    {
        const auto recording = replay::Recording::open(world.directory(), {}).value();
        const auto& segment = recording.archive().segments.back();
        records::ByteWriter payload;
        payload.put(ceiling);
        records::ByteWriter record;
        journal::GroupWriter groups;
        groups.add({.kind = journal::RecordKind::ceiling,
                    .index = recording.last_ledger().index + 1,
                    .sequence = recording.end(),
                    .payload = payload.bytes()},
                   record, segment.header->salt);
        groups.seal(record);
        std::ofstream(segment.path, std::ios::app | std::ios::binary)
            .write(reinterpret_cast<const char*>(record.bytes().data()),
                   static_cast<std::streamsize>(record.size()));
    }
    world.damage_change(4);

    REQUIRE(repair(world).status == 0);
    const Daemon daemon({"--data", world.beside("repaired")});
    CHECK(connect_to(daemon.address()).spawn().value().generation > ceiling);
}

TEST_CASE("repair needs neither the manifest nor a segment's header") {
    RecordedWorld world;
    play_three_segments(world);
    SECTION("a missing manifest") {
        fs::remove(world.file("world"));
    }
    SECTION("a damaged manifest") {
        flip_bit(world.file("world"), 70);
    }
    SECTION("a damaged header") {
        flip_bit(world.file("journal-", 2), 3);
    }
    CHECK_THAT(refusal_of(world.replay()), contains("1 ecsd: ") && contains("ecsd repair"));
    const auto finished = repair(world);
    CHECK(last_line_of(finished) == world.last_line(20));
    CHECK_THAT(finished.out, contains("damage: " + world.directory()));
}

TEST_CASE("repair makes nothing when no world can be rebuilt") {
    RecordedWorld world;
    play_three_segments(world);
    for (const auto* prefix : {"journal-", "snapshot-", "snapshot-"}) {
        fs::remove(world.file(prefix));
    }
    CHECK_THAT(refusal_of(repair(world)), contains("1 ecsd: nothing can be salvaged"));
    CHECK_FALSE(fs::exists(world.beside("repaired")));
}

}  // namespace ecsd::test::damage_test
