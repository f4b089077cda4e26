#include "journal/segments/compression.hpp"

#include <string>
#include <vector>

#include "base/raw_bytes.hpp"
#include "journal/segments/segment_reader.hpp"
#include "journal/upkeep/compressor.hpp"
#include "replay/salvage.hpp"
#include "replay/verification.hpp"
#include "server/journal/test_server.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::compression_test {

using Lane = journal::Scheduler::Lane;

constexpr const char* first = "journal-00000000000000000000";
constexpr const char* copy = "unfinished-journal-00000000000000000000";

constexpr journal::Settings settings{.least_compressed_bytes = 0, .reserve_bytes = 24};

bool is_compressed(FakeDisk& disk) {
    return journal::Archive::open(disk).value().segments.at(0).is_compressed();
}

void run_lane(TestServer& server, Lane lane) {
    while (server.scheduler.step(lane)) {
    }
}

/// A directory that was stopped cleanly, with one segment.
Files one_segment() {
    FakeDisk disk;
    TestServer server(disk, settings);
    for (int i = 0; i < 40; ++i) {
        server.change();
    }
    server.close();
    return disk.files();
}

/// A second start, whose compression of the first segment is posted and has not run.
struct Restarted {
    explicit Restarted(const journal::Settings& chosen = settings) : server(disk, chosen) {}

    FakeDisk disk{one_segment()};
    TestServer server;
};

std::vector<std::string> damage_in(const Files& files) {
    FakeDisk disk(files);
    const replay::Recording recording(journal::Archive::open(disk).value(), [](auto) {});
    replay::OfflineStore store;
    replay::Player player(recording, store);
    return replay::verify(player, {}, {}).value().damage;
}

TEST_CASE("a segment that has ended is compressed, and counts at its new size") {
    Restarted world;
    auto& [disk, server] = world;
    const auto size = disk.size_of(first).value();
    const auto total = server.journal().admin().stats()->journal_bytes;
    const auto reader = journal::Archive::open(disk).value();
    server.settle();

    REQUIRE(is_compressed(disk));
    CHECK(disk.size_of(first) < size / 2);
    CHECK(server.journal().admin().stats()->journal_bytes == total - size + *disk.size_of(first));
    CHECK(reader.segments[0].file->size() == size);
    CHECK(TestServer(*disk.after_kill(), settings).hash() == server.hash());
    CHECK(damage_in(disk.files()).empty());
}

TEST_CASE("a segment that is framed as in version 1 is compressed too") {
    auto files = one_segment();
    FakeDisk packed(files);
    const auto segment = journal::Archive::open(packed).value().segments.at(0);
    auto header = segment.header.value();
    header.kind = journal::FileKind::segment;
    header.version = 1;
    records::ByteWriter out;
    out.raw(encode(header));
    for (journal::SegmentReader reader(segment); const auto record = reader.next();) {
        write_record(out, *record, header.salt);
    }
    files[first] = as_text(out.bytes());

    FakeDisk disk(files);
    TestServer(disk, settings).settle();
    CHECK(is_compressed(disk));
    CHECK(TestServer(disk).hash() == TestServer(packed).hash());
}

TEST_CASE("a crash at any step of compression loses nothing and leaves nothing") {
    Restarted world;
    auto& [disk, server] = world;
    std::vector<Files> crashes;
    disk.before_step = [&](const FakeDisk::Step&) {
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            crashes.push_back(world.disk.after_power_loss(
                seed == 0 ? FakeDisk::Loss::contents : FakeDisk::Loss::random, seed));
        }
    };
    server.settle();
    REQUIRE(is_compressed(disk));
    for (const auto& files : crashes) {
        FakeDisk after(files);
        CHECK(TestServer(after).hash() == server.hash());
        CHECK_FALSE(after.size_of(copy));
    }
}

TEST_CASE("a copy that cannot be written or read back is dropped, and tried again later") {
    Restarted world;
    auto& [disk, server] = world;
    const auto original = disk.files().at(first);
    SECTION("a failed step") {
        using Kind = FakeDisk::Step::Kind;
        const auto kind = GENERATE(Kind::create, Kind::write, Kind::sync, Kind::rename);
        disk.fails = [kind](const auto& step) { return step.name == copy && step.kind == kind; };
    }
    SECTION("a full disk") {
        disk.capacity_bytes = disk.used_bytes() + 100;
    }
    SECTION("a write that goes wrong in silence") {
        const bool is_in_table = GENERATE(true, false);
        disk.before_step = [&world, is_in_table](const auto& step) {
            if (step.name == copy && step.kind == FakeDisk::Step::Kind::sync) {
                const auto file = world.disk.open(copy, FakeDisk::Access::write);
                file->write(is_in_table ? file->size() - 90 : 140, std::as_bytes(std::span{"??"}));
            }
        };
    }
    run_lane(server, Lane::compression);
    disk.capacity_bytes = UINT64_MAX;
    server.change();
    CHECK(disk.files().at(first) == original);
    CHECK_FALSE(disk.size_of(copy));
    CHECK(server.failures.empty());
    CHECK_THAT(server.logged(), contains("compression will be tried again"));

    disk.fails = [](const auto&) { return false; };
    disk.before_step = [](const auto&) {};
    server.clock.advance(journal::Compressor::pause_after_failure);
    server.journal().upkeep();
    server.settle();
    CHECK(is_compressed(disk));
}

TEST_CASE("a segment that is damaged or cut short is reported and left as it is") {
    Restarted world;
    auto& [disk, server] = world;
    SECTION("a flipped bit") {
        disk.flip(first, GENERATE(3, 300));
    }
    SECTION("a cut between two groups") {
        const auto archive = journal::Archive::open(disk).value();
        journal::SegmentReader reader(archive.segments[0]);
        reader.next();
        disk.open(first, FakeDisk::Access::write)->truncate(reader.extent().end);
    }
    const auto damaged = disk.files().at(first);
    server.scheduler.drain();
    CHECK(disk.files().at(first) == damaged);
    CHECK_THAT(server.logged(), contains(std::string(first) + " is damaged at offset"));
}

TEST_CASE("a stop or a filling disk does not wait for compression") {
    Restarted world;
    auto& [disk, server] = world;
    SECTION("a stop") {
        server.close();
    }
    SECTION("a filling disk") {
        disk.capacity_bytes = disk.used_bytes() + 20;
        server.journal().upkeep();
        disk.capacity_bytes = UINT64_MAX;
        run_lane(server, Lane::compression);
        run_lane(server, Lane::chores);
    }
    CHECK_FALSE(is_compressed(disk));
    CHECK_FALSE(disk.size_of(copy));
}

TEST_CASE("a segment that is pruned while it is compressed does not come back") {
    auto pruning = settings;
    pruning.retain_bytes = 1;
    Restarted world(pruning);
    auto& [disk, server] = world;
    server.scheduler.step(Lane::compression);
    for (int snapshots = 0; snapshots < 2; ++snapshots) {
        server.spawn();
        server.snapshot();
        server.scheduler.end_child();
        run_lane(server, Lane::commits);
        run_lane(server, Lane::chores);
    }
    REQUIRE((!disk.size_of(first) && disk.size_of(copy)));
    server.settle();
    CHECK((!disk.size_of(first) && !disk.size_of(copy)));
}

TEST_CASE("a commit that overlaps the replacement does not take the segment for cut short") {
    Restarted world;
    auto& [disk, server] = world;
    server.spawn();
    server.journal().flush();
    run_lane(server, Lane::compression);
    server.scheduler.step(Lane::chores);
    REQUIRE(is_compressed(disk));
    server.change();
    CHECK(server.failures.empty());

    disk.open(first, FakeDisk::Access::write)->truncate(*disk.size_of(first) - 1);
    server.change();
    CHECK_THAT(server.failures.at(0).message, contains(std::string(first) + " has been removed"));
}

TEST_CASE("a backup is whole at whichever step of compression it begins") {
    Restarted world;
    auto& [disk, server] = world;
    for (int steps = GENERATE(0, 1, 2, 3, 4); steps > 0; --steps) {
        REQUIRE((server.scheduler.step(Lane::compression) || server.scheduler.step(Lane::chores)));
    }
    const auto files = server.read_backup(server.begin_backup());
    CHECK(damage_in(files).empty());
    FakeDisk restored(files);
    CHECK(TestServer(restored).hash() == server.hash());
}

TEST_CASE("a flip anywhere in a compressed segment is found, and costs only what it must") {
    Restarted world;
    auto& [disk, server] = world;
    server.settle();
    const auto files = disk.files();
    const auto segment = journal::Archive::open(disk).value().segments[0];
    const auto table =
        journal::BlockTable(segment.file, *segment.header).blocks().back().end_offset;
    for (std::size_t offset = 0; offset < files.at(first).size(); offset += 3) {
        CAPTURE(offset, table);
        FakeDisk damaged(files);
        damaged.flip(first, offset);
        REQUIRE_THAT(damage_in(damaged.files()).at(0),
                     contains(std::string(first) + " is damaged"));

        replay::OfflineStore store;
        replay::salvage(journal::Archive::open(damaged).value(), store).value();
        const bool is_in_salt = offset >= 48 && offset < 56;
        const bool is_needed =
            is_in_salt || (offset >= journal::file_header_bytes && offset < table);
        REQUIRE(number(store.sequence()) == (is_needed ? 0 : server.sequence()));
        REQUIRE(TestServer(damaged).refusal.has_value() == (offset < table));
    }
}

TEST_CASE("a block that claims a huge size is not decompressed") {
    // A zstd frame's magic, flags for an 8-byte size, and that size.
    records::ByteWriter frame;
    frame.put(std::uint32_t{0xFD2F'B528});
    frame.put(std::uint8_t{0xE0});
    frame.put(std::uint64_t{1} << 60U);
    CHECK_FALSE(journal::BlockExpander().expand(frame.bytes()));
}

TEST_CASE("damage before a kept mark does not cost the records after it their dictionary") {
    FakeDisk disk;
    TestServer server(disk, settings);
    server.change();
    server.change();
    const auto early = server.journal().admin().stats()->journal_bytes;
    server.mark("save", true);
    server.settle();
    server.change();
    disk.flip(first, early - 1);

    replay::OfflineStore store;
    replay::salvage(journal::Archive::open(disk).value(), store).value();
    CHECK(world::state_hash(store.world()) == server.hash());
}

}  // namespace ecsd::test::compression_test
