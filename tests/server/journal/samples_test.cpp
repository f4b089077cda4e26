#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>

#include "replay/player.hpp"
#include "replay/verification.hpp"
#include "server/journal/sampled_world.hpp"
#include "support/catch.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::samples_test {

using namespace std::chrono_literals;

constexpr auto place = SampledWorld::place;
constexpr auto health = SampledWorld::health;
constexpr auto update_all = SampledWorld::update_all;

/// What a start would find if the power failed now.
struct AfterCrash {
    explicit AfterCrash(const FakeDisk& old)
        : AfterCrash(old.after_power_loss(FakeDisk::Loss::everything)) {}
    explicit AfterCrash(const Files& files) : disk(files), server(disk) {}

    std::int32_t operator[](std::uint32_t component) const {
        server.journal();
        return number_of(server.store, component);
    }

    FakeDisk disk;
    TestServer server;
};

struct Past {
    explicit Past(const Files& files)
        : disk(files), recording(journal::Archive::open(disk).value(), [](std::string_view text) {
              FAIL(text);
          }) {}

    FakeDisk disk;
    replay::Recording recording;
    replay::OfflineStore store;
    replay::Player player{recording, store};
};

Files without_samples(Files files) {
    std::erase_if(files,
                  [](const auto& file) { return file.first.starts_with(journal::samples_prefix); });
    return files;
}

TEST_CASE("a crash takes sampled values back to their last sample, and nothing else") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1000);
    const auto before = world.journal().admin().stats()->written_bytes;
    for (int tick = 1; tick <= 25; ++tick) {
        world.send(update_all("Place.x += 1"));
        world.send({model::Update{model::Handles{{0, 1}}, "Place.y += 1; Health.hp += 1"}});
        world.clock.advance(100ms);
    }
    CHECK(world.journal().admin().stats()->written_bytes - before <
          1000 * sizeof(std::int32_t) * 2);

    const AfterCrash found(disk);
    CHECK(found[place] == 21);
    CHECK(found[health] == 25);
    CHECK(found.server.sequence() == world.sequence());
    CHECK(found.server.hash() == world.hash());
}

TEST_CASE("an idle server says when its sample is due") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    CHECK_FALSE(world.journal().next_flush());
    world.send(update_all("Place.x = 7"));
    CHECK(world.journal().next_flush() == world.journal().now() + 1s);
    world.clock.advance(1s);
    world.settle();
    CHECK_FALSE(world.journal().next_flush());
    CHECK(AfterCrash(disk)[place] == 7);
}

TEST_CASE("no reply is released while a sample that was due before it could still be lost") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    world.send(update_all("Place.x = 7"));
    world.clock.advance(1s);
    world.start(update_all("Health.hp = 1"));
    world.journal().flush();
    while (world.journal().released() < world.journal().awaited()) {
        REQUIRE(world.scheduler.step(journal::Scheduler::Lane::commits));
    }
    CHECK(AfterCrash(disk)[place] == 7);
}

TEST_CASE("a mark, a snapshot, a backup and a clean stop each take a sample") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    world.send(update_all("Place.x = 1"));
    world.mark("one", false);
    world.send(update_all("Place.x = 2"));
    world.snapshot();
    world.send(update_all("Place.x = 3"));
    CHECK(AfterCrash(world.read_backup(world.begin_backup()))[place] == 3);
    world.send(update_all("Place.x = 4"));
    world.close();

    Past past(disk.files());
    past.player.seek(Sequence{1}).value();
    for (std::int32_t x = 1; x <= 4; ++x) {
        past.player.play_to(Sequence{1U + x}).value();
        CHECK(number_of(past.store, place) == x);
    }
}

TEST_CASE("a snapshot gets its name only once its sample is on the disk") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    world.send(update_all("Place.x = 7"));
    world.mark("kept", true);
    REQUIRE(world.scheduler.end_child());
    while (world.scheduler.step(journal::Scheduler::Lane::chores)) {
    }
    CHECK(names_in(disk.files(), journal::kept_prefix).empty());
    world.settle();
    CHECK(names_in(disk.files(), journal::kept_prefix).size() == 1);
}

TEST_CASE("a verification ends with the samples of its last moment") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    world.move_and_sample();
    Past past(disk.files());
    CHECK(replay::verify(past.player, {}, {}).value().damage.empty());
    CHECK(number_of(past.store, place) == 1);
}

TEST_CASE("journal_all keeps each struct that it writes, whole, even one that it leaves as it is") {
    const std::string assignments =
        GENERATE("Place.y = 5", "Place.x = Place.x", "Place.x = if(Health.hp == 0, Place.x, 0)");
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    world.send(update_all("Place.x = 7"));
    CHECK(AfterCrash(disk)[place] == 0);
    world.send(update_all(assignments), true);
    CHECK(AfterCrash(disk)[place] == 7);
}

TEST_CASE("the first value of a sampled struct is the one that its request leaves it with") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    const model::Handles first{{0, 1}};
    world.send({model::Remove{first, {place}}});
    world.send({model::Set{first, {model::uniform(place, model::bytes_of(1, 1))}},
                model::Update{first, "Place.x = 9"}});
    CHECK(AfterCrash(disk)[place] == 9);
}

TEST_CASE("replay gives the live hash without any sample, whatever updates have read") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(10);
    world.move_and_sample();
    world.send(update_all("Place.x += 1; Health.hp = Place.x"));
    world.send({model::Update{model::Filter{.condition = "Place.x == 2"}, "Health.hp += 10"}});
    CHECK(number_of(world.store, health) == 12);
    if (GENERATE(false, true)) {
        world.send({model::Migrate{SampledWorld::place_component(false)}});
    }
    Past past(without_samples(disk.files()));
    past.player.seek(past.recording.end()).value();
    CHECK(world::state_hash(past.store.world()) == world.hash());
}

TEST_CASE("old samples go without costing any history, and the past says that they are gone") {
    constexpr std::uint64_t limit = 10'000;
    FakeDisk disk;
    SampledWorld world(disk, {.retain_sample_bytes = limit});
    world.populate(50);
    for (int i = 0; i < 100; ++i) {
        world.move_and_sample();
        world.journal().upkeep();
    }
    world.settle();
    const auto stats = world.journal().admin().stats().value();
    CHECK(stats.sample_bytes <= limit);
    CHECK(stats.sample_bytes > limit / 2);
    CHECK(stats.oldest_sequence == Sequence{});

    Past past(disk.files());
    int gone = 0;
    for (std::int32_t x = 100; x > 0; --x) {
        past.player.seek(Sequence{1U + x}).value();
        gone += past.player.lacks_samples() ? 1 : 0;
        CHECK(number_of(past.store, place) == (past.player.lacks_samples() ? 0 : x));
    }
    CHECK((gone > 50 && gone < 95));
}

TEST_CASE("on a disk that fills, samples go before any history") {
    FakeDisk disk;
    disk.capacity_bytes = 600'000;
    SampledWorld world(disk);
    world.populate(1000);
    for (int i = 0; i < 150; ++i) {
        world.move_and_sample();
    }
    CHECK(world.journal().admin().stats()->oldest_sequence == Sequence{});
    CHECK_THAT(world.logged(), !contains("could not be written"));
    CHECK(AfterCrash(disk)[place] == 150);
}

TEST_CASE("while samples cannot be written, sampled values are journaled") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    disk.fails = [](const FakeDisk::Step& step) {
        return step.kind == FakeDisk::Step::Kind::create &&
               step.name.starts_with(journal::samples_prefix);
    };
    world.move_and_sample();
    CHECK_THAT(world.logged(), contains("a sample could not be written"));
    world.send(update_all("Place.x = 7"));
    CHECK(AfterCrash(disk)[place] == 7);

    disk.fails = [](const FakeDisk::Step&) { return false; };
    world.move_and_sample();
    CHECK_THAT(world.logged(), contains("samples are being written again"));
    world.send(update_all("Place.x = 20"));
    CHECK(AfterCrash(disk)[place] == 8);
}

TEST_CASE("a damaged sample is reported, and costs only sampled values") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    world.move_and_sample();
    const auto name = names_in(disk.files(), journal::samples_prefix).at(0);
    const auto second = disk.size_of(name).value();
    world.move_and_sample();
    world.move_and_sample();
    disk.flip(name, second + journal::record_header_bytes);

    const AfterCrash found(disk);
    CHECK(found[place] == 1);
    CHECK(found.server.hash() == world.hash());
    CHECK_THAT(found.server.logged(), contains(name + " is damaged at offset"));
    Past past(disk.files());
    const auto damage = replay::verify(past.player, {}, {}).value().damage;
    REQUIRE(damage.size() == 1);
    CHECK_THAT(damage[0], contains(name));
    CHECK(past.player.lacks_samples());
}

TEST_CASE("a crash as a file begins at the last sample's moment costs no earlier sample") {
    const bool has_snapshot = GENERATE(false, true);
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    world.move_and_sample();
    world.move_and_sample();
    if (has_snapshot) {
        world.snapshot();
    }
    auto files = disk.files();
    const auto names = names_in(files, journal::samples_prefix);
    REQUIRE(files.try_emplace(journal::numbered_name(journal::samples_prefix, world.sequence()))
                .second);

    const AfterCrash found(files);
    CHECK(found[place] == 2);
    CHECK(names_in(found.disk.files(), journal::samples_prefix) == names);
}

TEST_CASE("a sample beyond the journal's end shows that records are missing") {
    FakeDisk disk;
    SampledWorld world(disk);
    world.populate(1);
    auto files = disk.files();
    world.move_and_sample();
    const auto name = names_in(disk.files(), journal::samples_prefix).at(0);
    files[name] = disk.files().at(name);
    CHECK_THAT(AfterCrash(files).server.refusal.value().message,
               contains("the journal ends at sequence 1") && contains(name));
}

TEST_CASE("history that size cuts short brings one warning, which names the component") {
    const bool is_sampled = GENERATE(false, true);
    FakeDisk disk;
    SampledWorld world(disk, {.snapshot_bytes = 20'000, .retain_bytes = 50'000});
    world.populate(200, is_sampled);
    const auto all = world.store.world().owners(ComponentId{place});
    Random random(1);
    for (int tick = 0; tick < 150; ++tick) {
        model::Bytes places(all.size() * 2 * sizeof(std::int32_t));
        std::ranges::generate(places, [&] { return static_cast<std::uint8_t>(random.bits()); });
        world.send({model::Set{all, {{place, places}}}});
        world.clock.advance(1s);
        world.journal().upkeep();
    }
    const auto stats = world.journal().admin().stats().value();
    const auto logged = world.logged();
    if (is_sampled) {
        CHECK_THAT(logged, !contains("history reaches back only"));
        CHECK(stats.sample_bytes_per_second > 800);
        return;
    }
    CHECK_THAT(stats.advice, contains("Place takes 9") && contains("\"test\"") &&
                                 contains("ecsd_sampled") && contains("--retain-bytes"));
    CHECK((stats.reach > 15s && stats.reach < 35s));
    CHECK(stats.clients.at(0).bytes > stats.components.at(0).bytes);
    CHECK(stats.clients.at(0).bytes <= stats.written_bytes);
    CHECK_THAT(logged, contains("and --retain-age is 7 d. Place takes"));
    CHECK(logged.find("history reaches back only") == logged.rfind("history reaches back only"));
}

}  // namespace ecsd::test::samples_test
