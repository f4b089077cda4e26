#include <chrono>
#include <span>
#include <string>

#include "replication/replica/seed_fetch.hpp"
#include "server/replication/sites.hpp"

namespace ecsd::test::refusal_test {

using namespace std::chrono_literals;

/// A leader's directory and its replica's, with both stopped.
struct Pair {
    Pair() {
        Leader leader(leaders_disk);
        leader.populate(3);
        Follower follower(disk);
        follower.follow(leader.site);
        follower.close();
        leader.close();
    }

    FakeDisk leaders_disk;
    FakeDisk disk;
};

Files without_spare(Files files) {
    files.erase(journal::spare_name);
    return files;
}

/// The replica must stop, and leave its directory as it was.
Error failure_to_follow(FakeDisk& disk, Leader& leader) {
    const auto before = without_spare(disk.files());
    Follower follower(disk);
    follower.follow(leader.site);
    CHECK(without_spare(disk.files()) == before);
    return follower.stopped.value();
}

TEST_CASE("a replica's directory is not served without --follow") {
    Pair pair;
    const auto before = pair.disk.files();
    CHECK_THAT(TestServer(pair.disk).refusal.value().message, contains("it needs --follow"));
    CHECK(pair.disk.files() == before);
}

TEST_CASE("a replica takes no directory that a leader has written, and none with other files") {
    Pair pair;
    FakeDisk backup([&] {
        TestServer server(pair.leaders_disk);
        return server.read_backup(server.begin_backup());
    }());
    FakeDisk other(Files{{"notes.txt", "mine"}, {"seed-00000000000000000001", ""}});
    FakeDisk namesake(Files{{"seed-00000000000000000001", "tomato"}});
    for (const auto& [disk, words] :
         {std::pair{&pair.leaders_disk, "a leader's directory"}, std::pair{&backup, "a backup"},
          std::pair{&other, "is not empty"}, std::pair{&namesake, "is not empty"}}) {
        const auto before = disk->files();
        CHECK_THAT(Follower(*disk).refusal.value().message, contains(words));
        CHECK(disk->files() == before);
    }
}

TEST_CASE("a seed that is not a snapshot is refused, and does not spoil the directory") {
    FakeDisk disk;
    ManualScheduler scheduler;
    log::Log log{{.lines = 16, .standard_error = false}};
    const journal::Environment environment{disk, scheduler, log};
    replication::SeedFetch fetch(environment, {.index = 1, .bytes = 1000}, [] {});
    scheduler.drain();
    fetch.add(std::as_bytes(std::span{"tomato"})).value();
    scheduler.drain();

    CHECK_FALSE(fetch.is_whole());
    CHECK_FALSE(Follower(disk).refusal);
}

TEST_CASE("a replica stops at another world, such as a restored backup of its own") {
    Pair pair;
    FakeDisk other([&] {
        TestServer server(pair.leaders_disk);
        return GENERATE(false, true) ? server.read_backup(server.begin_backup())
                                     : Files{{"lost+found", ""}};
    }());
    Leader leader(other);
    CHECK(failure_to_follow(pair.disk, leader).code == ErrorCode::wrong_world);
}

TEST_CASE("a replica stops if its leader has been put back from a copy") {
    FakeDisk leaders_disk;
    FakeDisk disk;
    Files copy;
    const bool loses_changes = GENERATE(false, true);
    const bool loses_epoch = GENERATE(false, true);
    const int later_records = GENERATE(0, 1, 2, 9);
    const bool prunes = loses_changes && later_records == 9;
    CAPTURE(loses_changes, loses_epoch, later_records);
    {
        std::optional<Leader> leader(std::in_place, leaders_disk);
        leader->populate(3);
        copy = leaders_disk.files();
        if (loses_epoch) {
            leader.emplace(leaders_disk);
        }
        leader->mark("first", false);
        if (loses_changes) {
            leader->change();
        }
        Follower follower(disk);
        follower.follow(leader->site);
        follower.close();
    }

    // Until it reaches the replica's last record, only their other records differ.
    copy["lost+found"] = "Another directory gives a test server other random numbers.";
    FakeDisk restored(copy);
    FakeClock later;
    later.advance(1h);
    Leader leader(restored, tiny_settings(), {}, later);
    for (int i = 0; i < later_records; ++i) {
        i < 2 ? static_cast<void>(leader.mark("m" + std::to_string(i), false)) : leader.change();
        leader.settle();
    }
    if (prunes) {
        leader.prune_all();
    }
    const auto error = failure_to_follow(disk, leader);
    CHECK(error.code == ErrorCode::history_lost);
    CHECK_THAT(error.message, contains("may be their only copy"));
}

TEST_CASE("a replica whose world differs stops, and is never served again") {
    Pair pair;
    Leader leader(pair.leaders_disk, {}, {.hash_interval = 10s});
    {
        Follower follower(pair.disk);
        follower.follow(leader.site);
        const auto pass = [&](int seconds) {
            for (; seconds > 0; --seconds) {
                leader.tick();
                follower.tick();
            }
        };
        pass(25);
        // Nothing has changed since the first.
        CHECK(follower.replica->status().hash_checks == 1);
        leader.change();
        pass(1);
        CHECK(follower.replica->status().hash_checks == 2);
        CHECK(number(follower.replica->status().checked_sequence) == leader.sequence());

        // As a fault in its memory would.
        auto* const hp = const_cast<std::byte*>(
            follower.store.world().cell(1, ComponentId{SampledWorld::health}));
        *hp = std::byte{1};
        const bool fails_to_apply = GENERATE(false, true);
        if (fails_to_apply) {
            leader.send(
                {model::Update{model::Filter{.condition = "Health.hp == 0"}, "Health.hp += 2"}});
        } else {
            leader.change();
            pass(9);
            CHECK_FALSE(follower.stopped);
        }
        pass(1);
        CHECK_THAT(follower.stopped.value().message,
                   contains(fails_to_apply ? "cannot be applied" : "the replica's hash is"));
        pass(1);
        CHECK_FALSE(follower.is_linked());
    }
    FakeDisk after(pair.disk.after_power_loss(FakeDisk::Loss::everything));
    CHECK_THAT(Follower(after).refusal.value().message, contains("differ from its leader's"));
}

TEST_CASE("following needs each right that a backup does") {
    using access::Right;
    FakeDisk leaders_disk;
    Leader leader(leaders_disk);
    leader.populate(1);
    const std::string secret(32, 'a');
    const auto [rights, is_enough] = GENERATE(table<access::Rights, bool>({
        {{"t", {.all = true}, {}, {Right::names, Right::history, Right::admin}}, true},
        {{"t", {.names = {"Health"}}, {}, {Right::names, Right::history, Right::admin}}, false},
        {{"t", {.all = true}, {}, {Right::history, Right::admin}}, false},
        {{"t", {.all = true}, {}, {Right::names, Right::admin}}, false},
        {{"t", {.all = true}, {}, {Right::names, Right::history, Right::spawn}}, false},
    }));
    leader.site.service.tokens.add(secret, rights).value();
    Visitor visitor(leader.site, {}, {}, secret.c_str());
    visitor.receive();
    replication::ByteWriter follow;
    replication::write_message(follow, replication::Follow{});
    visitor.send(replication::stream_frame(follow.bytes(), std::pmr::new_delete_resource()));
    CHECK(visitor.error().code == (is_enough ? ErrorCode::unknown : ErrorCode::access_denied));
}

}  // namespace ecsd::test::refusal_test
