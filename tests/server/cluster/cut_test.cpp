#include "journal/files/cut.hpp"

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "replication/leader/shared_end.hpp"
#include "server/replication/sites.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::cut_test {

using journal::Place;

Result<std::string> cut(FakeDisk& disk, Place place) {
    ManualScheduler scheduler;
    log::Log log{{.lines = 16, .standard_error = false}};
    Random random(1);
    return journal::cut_journal({.disk = disk,
                                 .scheduler = scheduler,
                                 .log = log,
                                 .random = [&] { return Id{1, random.bits()}; }},
                                place);
}

/// A directory with groups of several records, several segments, snapshots and samples.
struct Past {
    explicit Past(std::uint64_t seed) {
        Random random(seed);
        auto settings = tiny_settings();
        settings.retain_bytes = gibibyte;
        FakeDisk disk;
        SampledWorld world(disk, settings);
        world.populate(2);
        for (int step = 0; step < 12; ++step) {
            const auto& ledger = world.journal().ledger();
            places.push_back({ledger.index, ledger.sequence});
            hashes[world.sequence()] = world.hash();
            if (random.one_in(4)) {
                world.move_and_sample();
            } else if (random.one_in(5)) {
                world.mark("mark" + std::to_string(step), random.one_in(2));
                world.settle();
            } else {
                world.start(SampledWorld::update_all("Health.hp += 1"));
            }
            if (random.one_in(6)) {
                world.snapshot();
            }
        }
        hashes[world.sequence()] = world.hash();
        world.close();
        files = disk.files();
    }

    Files files;
    std::vector<Place> places;
    std::map<std::uint64_t, std::string> hashes;
};

TEST_CASE("a cut leaves the world as it was at any place") {
    const auto seed = GENERATE(range(1, if_optimised(20, 4)));
    const Past past(seed);
    for (const Place place : past.places) {
        CAPTURE(seed, place.index);
        FakeDisk disk(past.files);
        const auto kept = cut(disk, place).value();
        FakeDisk after(disk.after_power_loss(FakeDisk::Loss::everything));
        const TestServer server(after);
        CHECK(server.journal().ledger().index == place.index + 1);
        CHECK(server.hash() == past.hashes.at(number(place.sequence)));
        CHECK(after.size_of(kept) > journal::file_header_bytes);
    }
}

TEST_CASE("a crash during a cut loses nothing before its place") {
    const auto seed = GENERATE(range(1, if_optimised(12, 3)));
    const Past past(seed);
    const Place place = past.places.at(seed % past.places.size());
    FakeDisk disk(past.files);
    std::vector<Files> crashes;
    disk.before_step = [&](const FakeDisk::Step& /*step*/) {
        crashes.push_back(disk.after_power_loss(FakeDisk::Loss::random, crashes.size()));
        crashes.push_back(disk.after_power_loss(FakeDisk::Loss::nothing));
    };
    cut(disk, place).value();
    for (const Files& files : crashes) {
        FakeDisk after(files);
        const TestServer server(after);
        CHECK(server.journal().ledger().index > place.index);
        CHECK(server.hash() == past.hashes.at(server.sequence()));
    }
}

TEST_CASE("a cut that cannot be made changes nothing") {
    FakeDisk disk;
    Leader leader(disk, tiny_settings());
    leader.populate(2);
    const auto early = leader.journal().synced();
    leader.prune_all();
    const auto late = leader.journal().synced();
    leader.change();
    leader.close();
    const auto before = disk.files();
    CHECK(cut(disk, early).error().code == ErrorCode::history_lost);
    disk.capacity_bytes = disk.used_bytes();
    CHECK(cut(disk, late).error().code == ErrorCode::disk_full);
    CHECK(disk.files() == before);
}

/// As in the failover model: a digit is the record of that epoch, and a letter is a change.
struct Sketch {
    explicit Sketch(const std::string& records) {
        for (const char record : records) {
            ++end.index;
            if (record <= '9') {
                epochs.push_back({static_cast<std::uint64_t>(record), end.sequence, end.index});
            } else {
                end.sequence = commands::next_after(end.sequence);
            }
        }
    }

    std::vector<journal::Ledger::Epoch> epochs;
    Place end;
};

TEST_CASE("epochs show where two journals part") {
    const auto [leaders, followers, shared] =
        GENERATE(table<std::string, std::string, std::string>({
            {"1ab", "1a", "1a"},
            {"1a2b", "1ab", "1a"},
            {"1a3b", "1a2c", "1a"},
            {"1ab4", "1a2c3", "1a"},
            {"1a3", "1ab2c", "1a"},
            {"1a2b4", "1a2bc3", "1a2b"},
            {"2a", "1a", ""},
            {"1a", "", ""},
        }));
    CAPTURE(leaders, followers);
    const Sketch leader(leaders);
    const Sketch follower(followers);
    const auto found =
        replication::find_shared_end({leader.epochs, leader.end}, {follower.epochs, follower.end});
    CHECK(found.place == Sketch(shared).end);
    CHECK(found.is_proven);
}

}  // namespace ecsd::test::cut_test
