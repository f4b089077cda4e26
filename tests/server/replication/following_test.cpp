#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "journal/files/cursor.hpp"
#include "journal/samples/sample_cursor.hpp"
#include "replay/player.hpp"
#include "replay/verification.hpp"
#include "server/replication/sites.hpp"
#include "wire/features.hpp"

namespace ecsd::test::following_test {

using namespace std::chrono_literals;
using journal::SyncMode;

/// Each record from the first on, with all that the journal says of it.
std::vector<std::string> records_in(FakeDisk& disk) {
    const auto archive = journal::Archive::open(disk).value();
    journal::Cursor cursor(archive, 0, {});
    std::vector<std::string> records;
    while (const auto record = cursor.next().value()) {
        records.push_back(fmt::format("{} {} {} {} {}", record->index,
                                      static_cast<int>(record->kind),
                                      record->time.time_since_epoch().count(),
                                      record->world_time.count(), as_text(record->payload)));
    }
    return records;
}

Files golden(const std::string& name) {
    Files files;
    for (const auto& entry :
         std::filesystem::directory_iterator(ECSD_SOURCE_DIR "/tests/golden/1.0/" + name)) {
        std::ifstream in(entry.path(), std::ios::binary);
        files[entry.path().filename()] = {std::istreambuf_iterator<char>(in), {}};
    }
    return files;
}

TEST_CASE("a replica's journal has its leader's records, and none of its own") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    for (int run = 0; run < 3; ++run) {
        Leader leader(leaders_disk);
        if (run == 0) {
            leader.populate(3);
        }
        Follower follower(disk);
        follower.follow(leader.site);
        leader.send({model::Spawn{.count = 1, .ttls_us = {1'500'000}}});
        leader.mark("run" + std::to_string(run), run == 1);
        for (int second = 0; second < 3; ++second) {
            leader.move(0);
            leader.tick();
            leader.store.expire();
            follower.tick();
        }
        require_same_world(follower, leader);
        CHECK(follower.replica->world() == leader.journal().manifest().world);
        CHECK(follower.replica->epoch() == leader.position().epoch);
        follower.clock.advance(1h);
        follower.tick();
        follower.close();
        CHECK(records_in(disk) == records_in(leaders_disk));
    }
}

TEST_CASE("a replica is sent only what its leader has synced, in every mode") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk,
                  {.sync = GENERATE(SyncMode::always, SyncMode::interval, SyncMode::never)});
    leader.populate(1);
    Follower follower(disk);
    follower.follow(leader.site);
    require_same_world(follower, leader);

    // While the leader's disk is at work, the replica gets all that it can: from the backlog, or
    // from files that hold what is not yet synced.
    const bool reconnects = GENERATE(false, true);
    leaders_disk.before_step = [&](const FakeDisk::Step& step) {
        if (step.kind != FakeDisk::Step::Kind::sync) {
            return;
        }
        reconnects ? follower.connect(leader.site) : leader.source.progressed();
        while (follower.step() || leader.scheduler.step(ManualScheduler::Lane::replicas)) {
            follower.scheduler.drain();
        }
        FakeDisk after(leaders_disk.after_power_loss(FakeDisk::Loss::everything));
        const TestServer recovered(after);
        REQUIRE(follower.sequence() <= recovered.sequence());
        REQUIRE(places_in(follower.store) <= places_in(recovered.store));
    };
    for (int round = 0; round < 2; ++round) {
        leader.move(0);
        leader.tick();
    }
    follower.settle();
    require_same_world(follower, leader);
}

TEST_CASE("a replica follows a leader whose directory was written by release 1.0") {
    const std::string name = GENERATE("world", "fork", "backup");
    const std::uint64_t history_bytes = GENERATE(0, mebibyte);
    CAPTURE(name, history_bytes);
    FakeDisk leaders_disk(golden(name));
    FakeDisk disk;
    Leader leader(leaders_disk, {}, {.batch_bytes = 150, .seed_history_bytes = history_bytes});
    // A link that keeps breaking resumes in every epoch, even those of a backup's original.
    for (int steps = 12; steps < 600; steps += 12) {
        Follower follower(disk);
        follower.connect(leader.site);
        for (int left = steps; left > 0; --left) {
            follower.step();
            follower.site.work();
            leader.site.work();
        }
        REQUIRE_FALSE(follower.stopped);
        if (follower.replica->epoch() == leader.position().epoch) {
            break;
        }
    }
    const Follower restarted(disk);
    CHECK(restarted.sequence() == leader.sequence());
    CHECK(restarted.hash() == leader.hash());
}

TEST_CASE("a replica shows the last sample, keeps it, and has the same past") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk);
    leader.populate(3);
    {
        Follower follower(disk);
        follower.follow(leader.site);
        leader.move(1);
        follower.settle();
        CHECK(follower.sequence() == leader.sequence());
        CHECK(places_in(follower.store) == std::vector{0, 0, 0});

        // The sample of this moment comes after the replica's snapshot of it.
        Visitor admin(follower.site);
        admin.send(watching::encode_request({watching::Snapshot{}}));
        follower.settle();
        leader.tick();
        follower.settle();
        CHECK(places_in(follower.store) == std::vector{0, 1, 0});
        leader.move(2);
        leader.tick();
        follower.settle();
    }
    REQUIRE(names_in(disk.files(), journal::snapshot_prefix).size() == 1);
    for (int restart = 0; restart < 2; ++restart) {
        Follower follower(disk);
        require_same_world(follower, leader);
        // Each connection brings the last sample again.
        follower.follow(leader.site);
        const auto bytes = follower.replica->stats()->sample_bytes;
        follower.follow(leader.site);
        CHECK(follower.replica->stats()->sample_bytes == bytes);
    }

    const replay::Recording recording(journal::Archive::open(disk).value(),
                                      [](std::string_view warning) { FAIL(warning); });
    replay::OfflineStore past;
    replay::Player player(recording, past);
    player.seek(Sequence{2}).value();
    CHECK(places_in(past) == std::vector{0, 1, 0});
    CHECK(replay::verify(player, {}, {}).value().damage.empty());
    CHECK(places_in(past) == std::vector{0, 1, 1});
}

TEST_CASE("a stalled replica costs its leader bounded memory, and then reads from the disk") {
    constexpr std::uint64_t backlog_bytes = 64 * kibibyte;
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk, {}, {.backlog_bytes = backlog_bytes, .batch_bytes = 16 * kibibyte});
    leader.populate(0);
    const auto entities = leader.spawn(4000);
    leader.send(
        {model::Set{entities, {model::uniform(SampledWorld::place, model::bytes_of(0, 0))}}});
    CHECK(leader.source.backlog_bytes() == 0);
    Follower follower(disk);
    follower.follow(leader.site);

    follower.is_stalled = true;
    for (std::uint8_t round = 0; round < 200; ++round) {
        leader.send({model::Set{entities, {{SampledWorld::health, model::Bytes(16'000, round)}}}});
        leader.move(round);
        leader.clock.advance(100ms);
        follower.settle();
        REQUIRE(leader.source.backlog_bytes() <= backlog_bytes);
        REQUIRE(follower.leaders_end().memory_bytes() < net::Outbox::high_water_bytes * 5 / 4);
    }
    CHECK(leader.source.backlog_bytes() > 0);
    CHECK(follower.leaders_end().sender()->status().lag_records == 400);

    SECTION("it goes on") {
        leader.tick();
        follower.is_stalled = false;
        follower.settle();
        require_same_world(follower, leader);
        CHECK(follower.leaders_end().sender()->status().lag_records == 0);
        CHECK(number(follower.leaders_end().sender()->status().sequence) == leader.sequence());
    }
    SECTION("it stays so, although it says that it is alive") {
        for (int second = 0; second <= replication::Limits::silent_seconds; ++second) {
            REQUIRE_FALSE(follower.leaders_end().is_ending());
            leader.tick();
            second % 2 == 0 ? follower.tick() : follower.settle();
        }
        CHECK(follower.leaders_end().is_ending());
        CHECK(leader.source.backlog_bytes() == 0);
    }
}

TEST_CASE("a replica that is too far behind for the backlog has its hash compared on the way") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk, {}, {.backlog_bytes = 64 * kibibyte, .batch_bytes = 16 * kibibyte});
    leader.populate(0);
    const auto entities = leader.spawn(4000);
    Follower follower(disk);
    follower.follow(leader.site);

    follower.is_stalled = true;
    std::uint64_t hashed = 0;
    for (std::uint8_t round = 0; round < 150; ++round) {
        leader.send({model::Set{entities, {{SampledWorld::health, model::Bytes(16'000, round)}}}});
        follower.settle();
        if (round == 120) {
            leader.tick();
            hashed = leader.sequence();
        }
    }
    follower.is_stalled = false;
    follower.settle();
    require_same_world(follower, leader);
    CHECK(follower.replica->status().hash_checks == 1);
    CHECK(number(follower.replica->status().checked_sequence) == hashed);
}

TEST_CASE("a replica's past lacks samples just where its leader's does") {
    const auto moments_without_samples = [](FakeDisk& disk, std::uint64_t last) {
        const replay::Recording recording(journal::Archive::open(disk).value(),
                                          [](std::string_view /*warning*/) {});
        std::vector<std::uint64_t> moments;
        for (std::uint64_t moment = 0; moment <= last; ++moment) {
            replay::OfflineStore past;
            replay::Player player(recording, past);
            player.seek(Sequence{moment}).value();
            if (player.lacks_samples()) {
                moments.push_back(moment);
            }
        }
        return moments;
    };
    // Each run of the leader has a file of samples.
    const std::size_t pruned = GENERATE(0, 1, 2);
    const bool follows_first_run = GENERATE(false, true);
    FakeDisk leaders_disk;
    FakeDisk disk;
    Follower follower(disk);
    for (int run = 0; run < 3; ++run) {
        Leader leader(leaders_disk);
        if (run == 0) {
            leader.populate(3);
        }
        for (std::uint32_t slot = 0; slot < 3; ++slot) {
            leader.move(slot);
            leader.tick();
        }
        if (run == 0 && follows_first_run) {
            follower.follow(leader.site);
            follower.disconnect();
        }
    }
    const auto files = names_in(leaders_disk.files(), journal::samples_prefix);
    REQUIRE(files.size() == 3);
    for (std::size_t file = follows_first_run ? 1 : 0; file < pruned; ++file) {
        leaders_disk.remove(files[file]);
    }

    Leader leader(leaders_disk);
    follower.follow(leader.site);
    require_same_world(follower, leader);
    follower.disconnect();
    const auto lacking = moments_without_samples(leaders_disk, leader.sequence());
    CHECK(lacking.empty() == (pruned <= (follows_first_run ? 1U : 0U)));
    CHECK(moments_without_samples(disk, leader.sequence()) == lacking);
}

TEST_CASE("a record that is larger than a frame and than the backlog gets through") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk, {}, {.backlog_bytes = 100'000});
    leader.populate(1);
    Follower follower(disk);
    follower.follow(leader.site);
    leader.send({model::Spawn{150'000, {{SampledWorld::health, model::Bytes(600'000, 7)}}}});
    follower.settle();
    CHECK(follower.sequence() == leader.sequence());
    CHECK(number_of(follower.store, SampledWorld::health, 150'000) == 0x07070707);
}

TEST_CASE("each end drops a link on which the other is silent, and an idle link stays") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk);
    leader.populate(1);
    Follower follower(disk);
    follower.follow(leader.site);
    const auto pass = [&](bool leader_lives, bool follower_lives) {
        for (int second = 0; second <= replication::Limits::silent_seconds; ++second) {
            REQUIRE(follower.is_linked());
            leader_lives ? leader.tick() : leader.settle();
            follower_lives ? follower.tick() : follower.settle();
        }
    };
    pass(true, true);
    CHECK(follower.replica->status().is_connected);
    CHECK(follower.replica->status().lag == 0s);

    const bool leader_lives = GENERATE(false, true);
    pass(leader_lives, !leader_lives);
    const auto status = follower.replica->status();
    CHECK_FALSE(follower.is_linked());
    CHECK_FALSE(status.is_connected);
    CHECK_THAT(status.problem, contains("has said nothing for 30 seconds"));
    CHECK(status.lag >= (leader_lives ? 0s : 30s));
}

TEST_CASE("a full disk pauses a replica, which goes on serving and resumes by itself") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    disk.copies_on_write = GENERATE(false, true);
    Leader leader(leaders_disk);
    leader.populate(20);
    Follower follower(disk, tiny_settings());
    follower.follow(leader.site);

    disk.capacity_bytes = disk.used_bytes() + GENERATE(0, 300, 900);
    for (std::uint8_t round = 0; round < 8; ++round) {
        leader.send({model::Spawn{200, {{SampledWorld::health, model::Bytes(800, round)}}}});
        leader.move(round);
        leader.tick();
        follower.tick();
    }
    REQUIRE_FALSE(follower.stopped);
    CHECK(follower.sequence() < leader.sequence());
    CHECK_FALSE(follower.replica->status().problem.empty());
    CHECK(follower.replica->status().lag > 0s);
    CHECK_FALSE(follower.run({model::Query{}}).error);

    disk.capacity_bytes = UINT64_MAX;
    for (int second = 0; second < 3; ++second) {
        follower.tick();
    }
    require_same_world(follower, leader);
    CHECK(follower.replica->status().problem.empty());
    follower.close();
    require_same_world(Follower(disk), leader);
}

TEST_CASE("a replica that has fallen behind pruning serves what it had until it is seeded again") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk, tiny_settings(), {.batch_bytes = 200});
    leader.populate(5);
    Follower follower(disk);
    follower.follow(leader.site);
    follower.disconnect();
    const auto old_hash = follower.hash();
    Visitor visitor(follower.site);
    visitor.receive();
    leader.move(3);
    leader.prune_all();

    // At first there is no room for the seed.
    disk.capacity_bytes = disk.used_bytes() + 100;
    follower.follow(leader.site);
    CHECK_THAT(follower.replica->status().problem, contains("no room for a seed"));
    disk.capacity_bytes = UINT64_MAX;

    follower.connect(leader.site);
    int steps_while_seeding = 0;
    for (int left = 1000; left > 0 && !visitor.plug.session.is_ending(); --left) {
        REQUIRE(follower.hash() == old_hash);
        steps_while_seeding += follower.replica->status().is_seeding ? 1 : 0;
        follower.site.work();
        leader.site.work();
        follower.step();
    }
    CHECK(steps_while_seeding > 3);
    CHECK(visitor.error().code == ErrorCode::shutting_down);
    follower.settle();
    leader.move(4);
    leader.tick();
    follower.settle();
    require_same_world(follower, leader);
    CHECK(follower.replica->stats()->oldest_sequence > Sequence{1});
}

TEST_CASE("a replica is seeded past damage in its leader's old journal") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk);
    leader.populate(5);
    leader.change_and_snapshot();
    leader.change();
    leaders_disk.flip(names_in(leaders_disk.files(), journal::segment_prefix).front(), 200);
    Follower follower(disk);
    follower.follow(leader.site);
    require_same_world(follower, leader);
}

TEST_CASE("a replica can be followed in turn, through a new seed of its own") {
    FakeDisk leaders_disk;
    FakeDisk middles_disk;
    FakeDisk disk;
    Leader leader(leaders_disk, tiny_settings());
    leader.populate(3);
    Follower middle(middles_disk);
    Follower last(disk);
    const auto move_and_check = [&] {
        leader.move(1);
        leader.tick();
        middle.settle();
        last.settle();
        require_same_world(last, leader);
    };
    middle.follow(leader.site);
    last.follow(middle.site);
    move_and_check();

    middle.disconnect();
    leader.prune_all();
    middle.follow(leader.site);
    last.settle();
    CHECK_FALSE(last.is_linked());
    last.follow(middle.site);
    move_and_check();

    // To be ahead of a replica is not to have lost writes.
    middle.disconnect();
    leader.move(0);
    last.follow(leader.site);
    last.follow(middle.site);
    CHECK_FALSE(last.stopped);
    CHECK_THAT(last.replica->status().problem, contains("has not reached"));
}

TEST_CASE("a leader takes only so many replicas") {
    FakeDisk leaders_disk;
    FakeDisk first_disk;
    FakeDisk second_disk;
    Leader leader(leaders_disk, {}, {.replicas = 1});
    Follower first(first_disk);
    Follower second(second_disk);
    first.follow(leader.site);
    second.follow(leader.site);
    CHECK_THAT(second.replica->status().problem, contains("--max-replicas"));
    first.disconnect();
    second.follow(leader.site);
    CHECK(second.replica->is_ready());
}

TEST_CASE("a replica has each kept mark's snapshot until the mark is dropped") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk, tiny_settings());
    leader.populate(3);
    leader.mark("early", true);
    leader.settle();
    leader.prune_all();
    Follower follower(disk);
    follower.follow(leader.site);
    leader.mark("late", true);
    leader.tick();
    follower.settle();
    CHECK(names_in(disk.files(), journal::kept_prefix) ==
          std::vector<std::string>{"kept-early", "kept-late"});
    CHECK(std::ranges::count(follower.replica->stats().value().marks, true,
                             &commands::MarkInfo::kept) == 2);

    Visitor(leader.site).send(watching::encode_request({watching::Unmark{"early"}}));
    follower.settle();
    CHECK(names_in(disk.files(), journal::kept_prefix) == std::vector<std::string>{"kept-late"});
}

TEST_CASE("a replica that is sent a moment's samples again ends with the last of them") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Leader leader(leaders_disk);
    leader.populate(1);
    for (int step = 0; step < 2; ++step) {
        leader.move(0);
        leader.tick();
    }
    Follower follower(disk);
    follower.follow(leader.site);
    follower.disconnect();
    REQUIRE(places_in(follower.store) == std::vector{2});

    // After a failover, one moment can have samples that differ. The replica has had only the last.
    journal::ByteWriter stream;
    const auto archive = journal::Archive::open(leaders_disk).value();
    for (journal::SampleCursor samples(archive, {}); samples.peek().value() != nullptr;
         samples.pop()) {
        auto sample = *samples.peek().value();
        sample.sequence = follower.store.sequence();
        replication::write_copy(stream, sample);
    }
    replication::Link link(*follower.replica, "", &follower.site.buffers, [] {});
    const auto deliver = [&](const Frame& frame) {
        REQUIRE(frame.bytes().size() <= link.input_space().size());
        std::ranges::copy(frame.bytes(), link.input_space().begin());
        link.received(frame.bytes().size());
        link.take_turn();
    };
    FrameBuilder welcome(&follower.site.buffers);
    const auto features =
        welcome.builder().CreateVectorOfStrings(std::vector{std::string(replication_feature)});
    deliver(
        welcome.finish(wire::CreateWelcome(welcome.builder(), 1, 0, nullptr, nullptr, features)));
    const auto taken = follower.replica->journal()->sampler().taken_bytes();
    deliver(replication::stream_frame(stream.bytes(), &follower.site.buffers));
    REQUIRE(follower.replica->journal()->sampler().taken_bytes() > taken);
    CHECK(places_in(follower.store) == std::vector{2});
}

}  // namespace ecsd::test::following_test
