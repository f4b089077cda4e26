#include "server/journal/test_server.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::full_disk_test {

using namespace std::chrono_literals;

constexpr journal::Settings settings{.spare_bytes = 4 * kibibyte};

bool is_released(const TestServer& server) {
    return server.journal().released() >= server.journal().awaited();
}

bool refuses_writes(const TestServer& server) {
    return server.journal().admin().stats()->refuses_writes;
}

void pass_second(TestServer& server) {
    server.clock.advance(1s);
    server.journal().upkeep();
    server.settle();
}

/// Grows the journal, and leaves the world as large as it was. It gives no id, so leaves no
/// receipt.
std::optional<Error> churn(TestServer& server, std::uint32_t count = 1) {
    server.id = {};
    const auto spawned = server.run({model::Spawn{count}});
    if (spawned.error) {
        return spawned.error;
    }
    return server.despawn(spawned.answers.at(0).entities());
}

/// Another program takes all that is free.
void fill(FakeDisk& disk) {
    disk.capacity_bytes = disk.used_bytes();
}

void check_recovers(const FakeDisk& disk, const TestServer& server) {
    FakeDisk after(disk.after_power_loss(FakeDisk::Loss::everything));
    const TestServer restarted(after, settings);
    restarted.journal();
    CHECK(restarted.hash() == server.hash());
}

/// As a session does: it waits while the journal is congested, and tries again after such a wait.
model::Reply run_patiently(TestServer& server, Random& random, const model::Request& request) {
    const auto attempt = [&] {
        while (server.journal().is_congested()) {
            server.journal().flush();
            server.scheduler.step(random);
        }
        return server.run(request);
    };
    server.id = {};
    auto reply = attempt();
    if (reply.error && server.journal().is_congested()) {
        reply = attempt();
    }
    if (reply.error) {
        FAIL(reply.error->message << '\n' << server.logged());
    }
    return reply;
}

TEST_CASE("history gives way before any write is refused however the disk is scheduled") {
    const std::uint64_t seed = GENERATE(range(1, if_optimised(9, 3)));
    CAPTURE(seed);
    Random random(seed);
    FakeDisk disk;
    disk.capacity_bytes = (100 + random.below(100U)) * kibibyte;
    disk.copies_on_write = seed % 2 == 0;
    TestServer server(disk, settings);
    server.mark("save", true);
    server.settle();
    while (server.journal().admin().stats()->written_bytes < 4 * disk.capacity_bytes) {
        const auto spawned = run_patiently(server, random, {model::Spawn{1 + random.below(20U)}});
        run_patiently(server, random, {model::Despawn{spawned.answers.at(0).entities()}});
        server.journal().flush();
        // A disk that is at times far slower than the writer.
        for (auto left = random.one_in(60) ? 40 : 0; left > 0; --left) {
            server.scheduler.step(random);
        }
    }
    server.settle();
    CHECK_THAT(server.logged(), contains("history gives way"));
    CHECK(server.journal().admin().stats()->journal_bytes > disk.capacity_bytes / 8);
    CHECK(server.labels() == std::vector<std::string>{"save"});
    check_recovers(disk, server);
}

TEST_CASE("a disk that another program fills at once costs history and no write") {
    const bool has_snapshots = GENERATE(false, true);
    FakeDisk disk;
    TestServer server(disk, settings);
    for (int i = 0; i < 200; ++i) {
        REQUIRE_FALSE(churn(server));
        if (has_snapshots && i % 50 == 0) {
            server.change_and_snapshot();
        }
    }
    pass_second(server);
    fill(disk);
    if (!has_snapshots) {
        pass_second(server);
    }
    for (int i = 0; i < 500; ++i) {
        REQUIRE_FALSE(churn(server));
        server.settle();
    }
    CHECK(server.journal().admin().stats()->oldest_sequence > Sequence{});
    check_recovers(disk, server);
}

TEST_CASE("no history goes for a request that the disk could never take") {
    FakeDisk disk;
    disk.capacity_bytes = 300 * kibibyte;
    TestServer server(disk, settings);
    for (int i = 0; i < 3; ++i) {
        server.change_and_snapshot();
    }
    const auto before = disk.files();
    const std::vector<std::byte> record(400 * kibibyte);
    CHECK(server.journal().append(Sequence{4}, {}, record).error().code == ErrorCode::disk_full);
    server.settle();
    CHECK(disk.files() == before);
    CHECK_FALSE(refuses_writes(server));
}

TEST_CASE("a record that would fit after a snapshot makes requests wait for one") {
    FakeDisk disk;
    TestServer server(disk, settings);
    while (server.journal().admin().stats()->journal_bytes < 100 * kibibyte) {
        REQUIRE_FALSE(churn(server));
    }
    pass_second(server);
    disk.capacity_bytes = disk.used_bytes() + 20 * kibibyte;
    const std::vector<std::byte> record(60 * kibibyte);
    const auto append = [&] {
        return server.journal().append(Sequence{server.sequence() + 1}, {}, record);
    };
    REQUIRE(append().error().code == ErrorCode::disk_full);
    CHECK(server.journal().is_congested());
    server.settle();
    CHECK_FALSE(server.journal().is_congested());
    CHECK(append());
}

TEST_CASE("a start on a full disk gets itself out") {
    const bool was_clean = GENERATE(false, true);
    FakeDisk original;
    TestServer first(original, settings);
    for (int i = 0; i < 200; ++i) {
        REQUIRE_FALSE(churn(first));
    }
    pass_second(first);
    if (was_clean) {
        first.close();
    }
    const auto disk = original.after_kill();
    fill(*disk);

    TestServer second(*disk, settings);
    second.settle();
    CHECK_FALSE(refuses_writes(second));
    CHECK(disk->free_bytes() > disk->capacity_bytes / 2);
    CHECK(second.hash() == first.hash());
    second.change();
}

TEST_CASE("with no room at all a start serves reads and forgets no crash") {
    FakeDisk original;
    TestServer first(original, {.sync = journal::SyncMode::never, .reserve_bytes = 0});
    first.change();
    const auto lost = first.spawn().at(0);
    FakeDisk disk(original.after_power_loss(FakeDisk::Loss::everything));
    fill(disk);

    for (int start = 0; start < 2; ++start) {
        TestServer full(disk, settings);
        pass_second(full);
        CHECK(refuses_writes(full));
        CHECK(full.sequence() == 1);
        CHECK(is_released(full));
        CHECK(full.run({model::Spawn{1}}).error.value().code == ErrorCode::disk_full);
        full.close();
    }

    TestServer server(disk, settings);
    const auto epoch = server.journal().position().epoch;
    disk.capacity_bytes = UINT64_MAX;
    pass_second(server);
    CHECK_FALSE(refuses_writes(server));
    CHECK(server.spawn().at(0).generation > lost.generation);
    server.settle();
    CHECK(TestServer(*disk.after_kill()).journal().includes({epoch, Sequence{2}}));
}

TEST_CASE("a world that fills its disk can still be made smaller") {
    FakeDisk disk;
    disk.capacity_bytes = 60 * kibibyte;
    TestServer server(disk, settings);
    // Nothing lets the records go but a snapshot, and none works.
    server.scheduler.kills_children = true;
    const auto first = server.spawn(10);
    while (!server.run({model::Spawn{1}}).error) {
        server.settle();
    }
    pass_second(server);
    CHECK(refuses_writes(server));
    CHECK_THAT(server.logged(), contains("is full, so writes are refused"));
    for (const auto entity : first) {
        CHECK_FALSE(server.despawn({entity}));
        server.settle();
        CHECK(server.run({model::Spawn{1}}).error.value().code == ErrorCode::disk_full);
    }
    check_recovers(disk, server);
}

TEST_CASE("requests do not wait long for a snapshot that would make room") {
    FakeDisk disk;
    TestServer server(disk, settings);
    for (int i = 0; i < 200; ++i) {
        REQUIRE_FALSE(churn(server));
    }
    pass_second(server);
    fill(disk);
    server.journal().upkeep();
    REQUIRE(server.journal().is_congested());

    bool was_told = false;
    server.journal().on_progress = [&] { was_told = !server.journal().is_congested(); };
    server.clock.advance(journal::Steward::longest_wait);
    server.journal().upkeep();
    CHECK(was_told);
}

TEST_CASE("a write that finds no room although it was reserved waits and stops nothing") {
    const bool has_spare_room = GENERATE(false, true);
    FakeDisk disk;
    disk.copies_on_write = true;
    TestServer server(disk, has_spare_room ? settings : journal::Settings{});
    server.change();
    server.spawn();
    fill(disk);
    server.settle();
    CHECK(is_released(server) == has_spare_room);
    if (!has_spare_room) {
        CHECK(refuses_writes(server));
        CHECK(server.run({model::Spawn{1}}).error.value().code == ErrorCode::disk_full);
    }

    disk.capacity_bytes = UINT64_MAX;
    pass_second(server);
    pass_second(server);
    CHECK(is_released(server));
    CHECK_FALSE(refuses_writes(server));
    CHECK(server.failures.empty());
    server.change();
    check_recovers(disk, server);
}

}  // namespace ecsd::test::full_disk_test
