#include "server/journal/test_server.hpp"

namespace ecsd::test::journal_test {

using journal::SyncMode;
using Kind = FakeDisk::Step::Kind;
using Lane = journal::Scheduler::Lane;

std::uint64_t durable_sequence(const FakeDisk& disk) {
    FakeDisk after(disk.after_power_loss(FakeDisk::Loss::everything));
    const TestServer server(after);
    server.journal();
    return server.sequence();
}

bool is_released(const TestServer& server) {
    return server.journal().released() >= server.journal().awaited();
}

TEST_CASE("a change is released only once it is synced") {
    FakeDisk disk;
    TestServer server(disk);
    server.spawn();
    server.journal().flush();
    disk.before_step = [&](const FakeDisk::Step&) { CHECK_FALSE(is_released(server)); };
    CHECK_FALSE(is_released(server));
    CHECK(durable_sequence(disk) == 0);

    server.scheduler.drain();
    CHECK(is_released(server));
    CHECK(durable_sequence(disk) == 1);
}

TEST_CASE("changes made during a sync wait for the next and share it") {
    FakeDisk disk;
    TestServer server(disk);
    int syncs = 0;
    disk.before_step = [&](const FakeDisk::Step& step) { syncs += step.kind == Kind::sync; };
    server.spawn();
    const auto first = server.journal().awaited();
    for (int i = 0; i < 50; ++i) {
        server.journal().flush();
        server.spawn();
    }
    server.scheduler.step(Lane::commits);
    server.scheduler.step(Lane::commits);
    CHECK(server.journal().released() == first);

    server.scheduler.drain();
    CHECK(is_released(server));
    CHECK(syncs == 2);
}

TEST_CASE("relaxed modes wait only for a new ceiling and sync when they say") {
    const auto sync = GENERATE(SyncMode::interval, SyncMode::never);
    FakeDisk disk;
    TestServer server(disk, {.sync = sync});
    server.spawn();
    CHECK_FALSE(is_released(server));
    server.settle();

    server.spawn();
    CHECK(is_released(server));
    server.settle();
    CHECK(durable_sequence(disk) == 1);
    server.journal().upkeep();
    server.settle();
    CHECK(durable_sequence(disk) == (sync == SyncMode::interval ? 2 : 1));
}

TEST_CASE("a stalled disk congests the journal at its limit until it catches up") {
    const auto sync = GENERATE(SyncMode::always, SyncMode::never);
    FakeDisk disk;
    TestServer server(disk, {.sync = sync, .max_unsynced_bytes = 4000});
    auto& journal = server.journal();
    for (int i = 0; i < 400 && !journal.is_congested(); ++i) {
        server.spawn();
        journal.flush();
    }
    REQUIRE(journal.is_congested());
    CHECK(journal.admin().stats()->unsynced_bytes < 4200);

    bool was_told = false;
    journal.on_progress = [&] { was_told = !journal.is_congested(); };
    server.scheduler.drain();
    CHECK(was_told);
    for (int i = 0; i < 150; ++i) {
        server.change();
        REQUIRE(journal.admin().stats()->unsynced_bytes < 2000);
    }
}

TEST_CASE("a fault at any step loses nothing and a failed journal write or sync is final") {
    bool has_fault = true;
    std::size_t stops = 0;
    for (std::uint64_t step = 0; has_fault; ++step) {
        CAPTURE(step);
        FakeDisk disk;
        TestServer server(disk, tiny_settings());
        auto& journal = server.journal();
        auto released_before = journal.released();
        bool is_final = has_fault = false;
        disk.fails = [&, at = disk.steps() + step](const FakeDisk::Step& next) {
            const bool is_journal = next.name.starts_with(journal::segment_prefix) &&
                                    (next.kind == Kind::write || next.kind == Kind::sync);
            if (disk.steps() != at) {
                REQUIRE_FALSE((is_journal && !server.failures.empty()));
                return false;
            }
            is_final = is_journal || next.kind == Kind::sync_directory ||
                       next.name == journal::unfinished_name(journal::manifest_name) ||
                       (next.kind == Kind::truncate && next.name != journal::spare_name);
            return has_fault = true;
        };
        std::uint64_t acknowledged = 0;
        for (int i = 0; i < 6 && server.failures.empty(); ++i) {
            server.run({model::Spawn{1}});
            if (i % 2 == 1) {
                server.snapshot();
            }
            server.settle();
            acknowledged = is_released(server) ? server.sequence() : acknowledged;
            released_before = journal.released();
        }

        REQUIRE(server.failures.size() == (is_final ? 1 : 0));
        if (is_final) {
            ++stops;
            CHECK(server.run({model::Spawn{1}}).error.value().code == ErrorCode::disk_error);
            journal.upkeep();
            CHECK_FALSE(journal.close());
            CHECK(journal.released() == released_before);
            CHECK(server.failures.size() == 1);
        } else {
            CHECK(names_in(disk.files(), journal::unfinished_prefix).empty());
        }
        CHECK(durable_sequence(disk) >= acknowledged);
        // The cache still shows what a failed sync has dropped.
        const auto cached = disk.after_kill();
        const auto recovered = TestServer(*cached).sequence();
        CHECK(durable_sequence(*cached) == recovered);
    }
    CHECK(stops > 20);
}

TEST_CASE("a full disk refuses writes without a trace until there is room") {
    const auto room = GENERATE(range(0, 2400, 170));
    auto settings = tiny_settings();
    settings.snapshot_bytes = mebibyte;
    FakeDisk disk;
    TestServer server(disk, settings);
    disk.capacity_bytes = disk.used_bytes() + room;
    auto before = server.hash();
    model::Reply reply;
    for (int i = 0; i < 100 && !(reply = server.run({model::Spawn{1}})).error; ++i) {
        before = server.hash();
        server.settle();
    }
    const auto sequence = server.sequence();
    CHECK(reply.error.value().code == ErrorCode::disk_full);
    CHECK(server.run({model::Hash{}}).answers.at(0).hash == before);
    server.settle();
    CHECK(is_released(server));
    CHECK(durable_sequence(disk) == sequence);

    disk.capacity_bytes = UINT64_MAX;
    CHECK(server.spawn() == model::Handles{{static_cast<std::uint32_t>(sequence), 1}});
    server.settle();
    CHECK(durable_sequence(disk) == sequence + 1);
    CHECK(server.failures.empty());
}

}  // namespace ecsd::test::journal_test
