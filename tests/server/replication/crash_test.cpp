#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "replay/player.hpp"
#include "replay/verification.hpp"
#include "server/replication/sites.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::crash_test {

using Loss = FakeDisk::Loss;

/// A leader, and a replica's disk as it was before each of its steps.
class Recording {
public:
    Recording(const journal::Settings& leaders_settings, std::uint64_t seed)
        : leader(leaders_disk, leaders_settings, {.batch_bytes = 400, .seed_history_bytes = 0}),
          random_(seed) {
        note_hash();
        leader.populate(8);
        note_hash();
        disk_.before_step = [this](const FakeDisk::Step& step) {
            steps.emplace(step.kind, step.name.substr(0, step.name.rfind('-')));
            moments_.push_back({disk_.after_kill(), confirmed_});
        };
    }

    /// Each moves another entity, so no sample makes up for one that is lost.
    void play(int rounds, Follower* follower = nullptr) {
        for (; rounds > 0; --rounds) {
            leader.move(next_slot_++ % 8);
            note_hash();
            leader.tick();
            leader.send(SampledWorld::update_all("Health.hp += 1"));
            note_hash();
            if (follower != nullptr && (rounds == 1 || random_.one_in(2))) {
                catch_up(*follower);
            }
        }
    }

    void snapshot() {
        play(1);
        leader.snapshot();
        leader.tick();
    }

    std::unique_ptr<Follower> start() {
        auto follower = std::make_unique<Follower>(disk_, tiny_settings());
        follower->connect(leader.site);
        catch_up(*follower);
        return follower;
    }

    /// Crashes the replica at each of those steps, in each way.
    void check() {
        std::set<Files> tried;
        for (std::size_t i = 0; i < moments_.size(); ++i) {
            const auto& [disk, confirmed] = moments_[i];
            CAPTURE(i);
            for (const auto loss : {Loss::everything, Loss::nothing, Loss::contents, Loss::random,
                                    Loss::random, Loss::random, Loss::random}) {
                if (auto files = disk->after_power_loss(loss, random_.bits());
                    tried.insert(files).second) {
                    CAPTURE(loss);
                    check(files, confirmed);
                }
            }
        }
    }

    FakeDisk leaders_disk;
    Leader leader;
    std::set<std::pair<FakeDisk::Step::Kind, std::string>> steps;

private:
    struct Moment {
        std::unique_ptr<FakeDisk> disk;
        /// What the replica had told its leader was on its disk.
        Sequence confirmed;
    };

    void note_hash() { hashes_[leader.sequence()] = leader.hash(); }

    void catch_up(Follower& follower) {
        for (int idle = 0; idle < 40; ++idle) {
            leader.site.work();
            follower.scheduler.step(random_);
            idle = follower.step() ? 0 : idle;
            if (const auto* sender = follower.leaders_end().sender()) {
                confirmed_ = std::max(confirmed_, sender->status().sequence);
            }
        }
        follower.settle();
        require_same_world(follower, leader);
    }

    void check(const Files& files, Sequence confirmed) {
        FakeDisk disk(files);
        {
            Follower follower(disk);
            INFO(follower.refusal.value_or(Error{}).message);
            REQUIRE_FALSE(follower.refusal);
            REQUIRE(follower.store.sequence() >= confirmed);
            REQUIRE(follower.hash() == hashes_.at(follower.sequence()));
            // One that has a world has all of a seed, at least.
            REQUIRE((!follower.replica->is_ready() || follower.sequence() > 0 ||
                     names_in(leaders_disk.files(), journal::snapshot_prefix).empty()));
            follower.follow(leader.site);
            require_same_world(follower, leader);
        }
        REQUIRE(names_in(disk.files(), "seed-").empty());
        REQUIRE(names_in(disk.files(), "unfinished-seed-").empty());
        const replay::Recording recording(journal::Archive::open(disk).value(),
                                          [](std::string_view warning) { FAIL(warning); });
        replay::OfflineStore past;
        replay::Player player(recording, past);
        REQUIRE(replay::verify(player, {}, {}).value().damage.empty());
        REQUIRE(places_in(past) == places_in(leader.store));
    }

    Random random_;
    FakeDisk disk_;
    std::vector<Moment> moments_;
    std::map<std::uint64_t, std::string> hashes_;
    Sequence confirmed_{};
    std::uint32_t next_slot_ = 0;
};

using Kind = FakeDisk::Step::Kind;

TEST_CASE("a replica survives a crash at every step of following") {
    Recording recording({}, GENERATE(range(0, if_optimised(4, 1))));
    recording.play(3);
    recording.play(2, recording.start().get());
    recording.play(2, recording.start().get());
    CHECK(recording.steps.contains({Kind::sync, "samples"}));
    recording.check();
}

TEST_CASE("a replica survives a crash at every step of seeding, and of seeding again") {
    Recording recording(tiny_settings(), GENERATE(range(0, if_optimised(4, 1))));
    recording.snapshot();
    recording.play(1, recording.start().get());
    for (int i = 0; i < 3; ++i) {
        recording.snapshot();
    }
    recording.play(1, recording.start().get());
    CHECK(recording.steps.contains({Kind::rename, "seed"}));
    CHECK(recording.steps.contains({Kind::remove, "journal"}));
    recording.check();
}

TEST_CASE("a replica that cannot store a seed keeps what it had, or stops") {
    FakeDisk leaders_disk;
    Leader leader(leaders_disk, tiny_settings());
    leader.populate(3);
    Files old;
    if (GENERATE(false, true)) {
        FakeDisk disk;
        Follower follower(disk);
        follower.follow(leader.site);
        follower.close();
        old = disk.files();
    }
    leader.prune_all();
    for (int failing = 0, step = 1; step > failing; ++failing) {
        CAPTURE(failing);
        FakeDisk disk(old);
        {
            Follower follower(disk);
            step = 0;
            disk.fails = [&](const FakeDisk::Step& /*step*/) { return step++ == failing; };
            follower.follow(leader.site);
            disk.fails = [](const FakeDisk::Step& /*step*/) { return false; };
            if (!follower.stopped) {
                follower.follow(leader.site);
                follower.tick();
                require_same_world(follower, leader);
            }
        }
        FakeDisk after(disk.after_power_loss(Loss::random, static_cast<std::uint64_t>(failing)));
        Follower follower(after);
        CHECK(follower.sequence() >= (old.empty() ? 0 : 1));
        follower.follow(leader.site);
        require_same_world(follower, leader);
    }
}

}  // namespace ecsd::test::crash_test
