#include <algorithm>
#include <map>
#include <set>

#include "server/journal/test_server.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::crash_test {

using journal::SyncMode;
using Loss = FakeDisk::Loss;

/// A request that changed the world, or an expiry, which has the number of the request before it.
struct Change {
    WorldPosition position;
    std::string hash;
    std::uint64_t number = 0;
    model::Handles spawned;
    commands::Ticket ticket{};
};

/// The disk before one step, and what the client knew by then.
struct Moment {
    std::unique_ptr<FakeDisk> disk;
    /// Sequence numbers: the last whose reply was sent, and the last that was promised to be safe.
    std::uint64_t seen = 0;
    std::uint64_t safe = 0;
    std::vector<std::string> kept_labels;
};

/// Two runs of a server under random requests and random scheduling, stopped at every step.
class Recording {
public:
    Recording(SyncMode sync, std::uint64_t seed)
        : settings(tiny_settings(sync)), random_(seed), player_(seed, 10) {
        changes.push_back({.hash = StoreClient().hash()});
        disk_.before_step = [this](const FakeDisk::Step& step) {
            steps.emplace(step.kind, step.name.substr(0, step.name.find('-')));
            note_moment();
        };
        run_server("first", 27);
        run_server("second", 10);
        note_moment();
    }

    journal::Settings settings;
    /// By sequence number.
    std::vector<Change> changes;
    std::vector<Moment> moments;
    std::size_t expiries = 0;
    std::set<std::pair<FakeDisk::Step::Kind, std::string>> steps;

private:
    void note_moment() {
        moments.push_back({disk_.after_kill(), seen_, safe_});
        for (const auto& [label, answer] : marks_) {
            if (answer->is_given && !answer->error) {
                moments.back().kept_labels.push_back(label);
            }
        }
    }

    void send_replies(journal::Journal& journal) {
        while (seen_ + 1 < changes.size() && changes[seen_ + 1].ticket <= journal.released()) {
            ++seen_;
        }
        if (settings.sync == SyncMode::always || journal.admin().stats()->unsynced_bytes == 0) {
            safe_ = seen_;
        }
    }

    /// It goes on until something has expired.
    void run_server(const std::string& label, int requests) {
        TestServer server(disk_, settings);
        auto& journal = server.journal();
        journal.on_progress = [&] { send_replies(journal); };
        for (int i = 0; i < requests || expiries == 0; ++i) {
            if (journal.is_congested()) {
                server.settle();
            }
            server.pass_tick(player_);
            if (server.sequence() == changes.size()) {
                changes.push_back({journal.position(),
                                   server.hash(),
                                   changes.back().number,
                                   {},
                                   journal.awaited()});
                ++expiries;
                send_replies(journal);
            }
            server.play_request(player_);
            if (server.sequence() == changes.size()) {
                changes.push_back({journal.position(), server.hash(), player_.reply().number,
                                   spawned_by(player_.request(), player_.reply()),
                                   journal.awaited()});
                send_replies(journal);
            }
            if (i == requests / 2) {
                marks_[label] = server.mark(label, true);
            } else if (i % 9 == 8) {
                server.snapshot();
            } else if (random_.one_in(5)) {
                journal.upkeep();
            } else if (!random_.one_in(3)) {
                journal.flush();
            }
            for (auto left = random_.below(16); left > 0; --left) {
                server.scheduler.step(random_);
            }
        }
        server.close();
    }

    Random random_;
    model::Player player_;
    FakeDisk disk_;
    std::uint64_t seen_ = 0;
    std::uint64_t safe_ = 0;
    std::map<std::string, std::shared_ptr<const TestServer::Answer>> marks_;
};

void check_retries(TestServer& server, std::span<const Change> kept) {
    // A deadline may have come at the very time of the last record.
    server.store.expire();
    const auto sequence = server.sequence();
    const auto spawner = std::ranges::find_if(
        kept.rbegin(), kept.rend(), [](const Change& change) { return !change.spawned.empty(); });
    if (spawner != kept.rend()) {
        const auto reply = server.retry(spawner->number, {});
        REQUIRE(Sequence{reply.sequence} == spawner->position.sequence);
        REQUIRE(reply.answers[0].entities() == spawner->spawned);
        REQUIRE(server.sequence() == sequence);
    }
    REQUIRE(server.retry(kept.back().number + 1, {}).sequence == sequence + 1);
}

/// Each slot's next handle is above all that were issued there, so none can come round again.
void check_new_handles(TestServer& server, std::span<const Change> issued) {
    std::vector<std::uint32_t> highest;
    for (const auto& change : issued) {
        for (const Entity entity : change.spawned) {
            highest.resize(std::max<std::size_t>(highest.size(), entity.slot + 1));
            highest[entity.slot] = std::max(highest[entity.slot], entity.generation);
        }
    }
    model::Handles next(highest.size());
    server.store.world().entities().peek(next);
    server.journal().place(next);
    const auto reissued = std::ranges::count_if(next, [&](Entity entity) {
        return entity.slot < highest.size() && entity.generation <= highest[entity.slot];
    });
    REQUIRE(reissued == 0);
}

/// Starts on what a crash has left, checks every promise, and gives the recovered sequence number.
std::uint64_t check_recovery(const Recording& recording, const Moment& moment, FakeDisk& disk) {
    TestServer server(disk, recording.settings);
    const auto& journal = server.journal();
    const std::span changes{recording.changes};
    const auto sequence = server.sequence();
    REQUIRE(sequence >= moment.safe);
    REQUIRE(sequence < changes.size());
    REQUIRE(server.hash() == changes[sequence].hash);
    REQUIRE((sequence == 0 || journal.includes(changes[sequence].position)));
    REQUIRE((sequence + 1 == changes.size() || !journal.includes(changes[sequence + 1].position)));
    const auto labels = server.labels();
    for (const auto& label : moment.kept_labels) {
        REQUIRE(std::ranges::count(labels, label) == 1);
    }
    // A crash alone never passes for damage, and leaves nothing half made.
    server.scheduler.drain();
    REQUIRE(std::ranges::none_of(disk.list(), [](const std::string& name) {
        return name.starts_with(journal::unfinished_prefix) ||
               name.starts_with(journal::damaged_prefix);
    }));
    check_new_handles(server, changes.first(std::max(moment.seen, sequence) + 1));
    disk.before_step = [](const FakeDisk::Step&) {};
    check_retries(server, changes.first(sequence + 1));
    return sequence;
}

/// The different things that a loss of power can leave.
std::set<Files> power_losses(const FakeDisk& disk, std::uint64_t seed) {
    return {disk.after_power_loss(Loss::everything), disk.after_power_loss(Loss::contents),
            disk.after_power_loss(Loss::random, 2 * seed),
            disk.after_power_loss(Loss::random, 2 * seed + 1)};
}

/// From one step that is tried to the next.
constexpr std::size_t stride = if_optimised(1, 5);

SyncMode every_mode() {
    return GENERATE(SyncMode::always, SyncMode::interval, SyncMode::never);
}

std::uint64_t seed_for(SyncMode sync) {
    return 1 + static_cast<std::uint64_t>(sync);
}

TEST_CASE("a loss of power at any step keeps every promise") {
    const auto sync = every_mode();
    const Recording recording(sync, seed_for(sync));
    using Kind = FakeDisk::Step::Kind;
    REQUIRE(recording.steps.contains({Kind::remove, "journal"}));
    REQUIRE(recording.steps.contains({Kind::remove, "snapshot"}));
    REQUIRE(recording.moments.back().kept_labels.size() == 2);

    bool lost_what_was_seen = false;
    for (std::size_t step = 0; step < recording.moments.size(); step += stride) {
        CAPTURE(sync, step);
        const auto& moment = recording.moments[step];
        for (const auto& files : power_losses(*moment.disk, step)) {
            FakeDisk disk(files);
            lost_what_was_seen |= check_recovery(recording, moment, disk) < moment.seen;
        }
    }
    CHECK(lost_what_was_seen == (sync != SyncMode::always));
}

TEST_CASE("what is recovered after a kill at any step outlives a later loss of power") {
    const auto sync = every_mode();
    const Recording recording(sync, 10 + seed_for(sync));
    for (std::size_t step = 0; step < recording.moments.size(); step += stride) {
        CAPTURE(sync, step);
        const auto& moment = recording.moments[step];
        const auto sequence = check_recovery(recording, moment, *moment.disk);
        FakeDisk disk(moment.disk->after_power_loss(Loss::everything));
        REQUIRE(check_recovery(recording, moment, disk) == sequence);
    }
}

TEST_CASE("a second crash at any step of recovery keeps every promise") {
    const auto sync = every_mode();
    const Recording recording(sync, 20 + seed_for(sync));
    std::size_t torn_tails = 0;
    const auto moments = recording.moments.size();
    for (std::size_t step = 0; step < (torn_tails > 0 ? 1 : 10 * stride) * moments;
         step += stride) {
        const auto& moment = recording.moments[step % moments];
        const auto disk =
            step % 2 == 0
                ? moment.disk->after_kill()
                : std::make_unique<FakeDisk>(moment.disk->after_power_loss(Loss::random, step));
        std::vector<std::unique_ptr<FakeDisk>> interrupted;
        disk->before_step = [&](const FakeDisk::Step&) {
            interrupted.push_back(disk->after_kill());
        };
        const TestServer server(*disk, recording.settings);
        // Every torn tail, which has most steps, and a sample of the rest.
        const bool is_torn = !names_in(disk->files(), journal::trimmed_prefix).empty();
        torn_tails += is_torn ? 1 : 0;
        for (std::size_t second = 0; (is_torn || step % 13 == 0) && second < interrupted.size();
             ++second) {
            CAPTURE(sync, step, second);
            FakeDisk unpowered(interrupted[second]->after_power_loss(Loss::random, step + second));
            check_recovery(recording, moment, unpowered);
            check_recovery(recording, moment, *interrupted[second]);
        }
    }
    CHECK(torn_tails > 0);
}

TEST_CASE("a torn tail stays trimmed although the first recovery could not sync that") {
    FakeDisk original;
    TestServer server(original);
    server.change();
    auto files = original.files();
    const auto segment = names_in(files, journal::segment_prefix).back();
    files[segment] += "torn";

    FakeDisk disk(files);
    disk.fails = [&](const FakeDisk::Step& step) {
        return step.kind == FakeDisk::Step::Kind::sync && step.name == segment;
    };
    REQUIRE(TestServer(disk).refusal);

    const auto cached = disk.after_kill();
    CHECK(TestServer(*cached).sequence() == server.sequence());
    CHECK_FALSE(cached->after_power_loss(Loss::everything).at(segment).ends_with("torn"));
}

TEST_CASE("a clean stop costs no generations in any mode") {
    const auto settings = tiny_settings(every_mode());
    FakeDisk disk;
    TestServer first(disk, settings);
    first.spawn();
    first.close();

    FakeDisk after(disk.after_power_loss(Loss::everything));
    CHECK(TestServer(after, settings).spawn() == model::Handles{{1, 1}});
}

TEST_CASE("a backup that crashes while it is first opened still names its parent") {
    FakeDisk original;
    TestServer server(original);
    server.change();
    const auto backup = server.read_backup(server.begin_backup());

    bool has_crashed = true;
    for (std::uint64_t step = 0; has_crashed; ++step) {
        CAPTURE(step);
        FakeDisk disk(backup);
        disk.crash_at(step);
        try {
            const TestServer first(disk);
            has_crashed = false;
        } catch (const FakeDisk::Crash&) {
            REQUIRE(disk.steps() == step);
        }
        FakeDisk after(disk.after_power_loss(Loss::random, step));
        const TestServer restored(after);
        const auto& manifest = restored.journal().manifest();
        CHECK(restored.hash() == server.hash());
        CHECK(manifest.world != server.journal().manifest().world);
        CHECK(manifest.parent == server.journal().manifest().world);
        CHECK(manifest.parent_position == server.journal().position());
    }
}

}  // namespace ecsd::test::crash_test
