#include "simulation/machine.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/catch.hpp"
#include "world/state_hash.hpp"

namespace ecsd::test::simulation {
namespace {

using journal::SyncMode;
using Loss = FakeDisk::Loss;

std::string name_of(FakeDisk::Step::Kind kind) {
    static constexpr std::array names{"create", "write",  "reserve", "truncate",
                                      "sync",   "rename", "remove",  "directory sync"};
    return names.at(static_cast<std::size_t>(kind));
}

}  // namespace

journal::Settings random_settings(Random& random) {
    const auto any = [&](std::array<std::uint64_t, 3> sizes) { return random.pick(sizes); };
    return {.max_unsynced_bytes = any({2000, 20'000, mebibyte}),
            .segment_bytes = any({600, 3000, 20'000}),
            .least_compressed_bytes = any({0, 0, 1000}),
            .reserve_bytes = any({0, 500, 3000}),
            .spare_bytes = any({0, 512, 2000}),
            .snapshot_bytes = any({1000, 1000, mebibyte}),
            // The clock stands still within a request, so checkpoints come all the time or never.
            .replay_time = std::chrono::seconds{random.one_in(3) ? 0 : 2},
            .retain_bytes = any({1, 1, 100'000}),
            .retain_sample_bytes = any({1, 3000, mebibyte}),
            .generation_step = 2 + 2 * random.below(3U)};
}

replication::Limits replica_limits_for(const journal::Settings& settings) {
    return {.backlog_bytes = settings.max_unsynced_bytes,
            .batch_bytes = settings.segment_bytes / 2,
            .seed_history_bytes = settings.reserve_bytes,
            .hash_interval = {}};
}

bool counts_down(int& steps) {
    return std::exchange(steps, std::max(steps - 1, 0)) == 1;
}

Machine::Machine(Trace& trace, Timeline& timeline)
    : trace_(trace),
      random_(trace.random),
      timeline_(timeline),
      settings_(random_settings(random_)),
      copies_on_write_(random_.one_in(3)),
      later_sync_(!random_.one_in(4)  ? SyncMode::always
                  : random_.one_in(2) ? SyncMode::interval
                                      : SyncMode::never) {
    replace_disk(std::make_unique<FakeDisk>());
    restart();
}

void Machine::replace_disk(std::unique_ptr<FakeDisk> disk) {
    disk->capacity_bytes = disk_ ? disk_->capacity_bytes : UINT64_MAX;
    disk->copies_on_write = copies_on_write_;
    disk_ = std::move(disk);
    disk_->before_step = [this](const FakeDisk::Step& step) { before_step(step); };
    disk_->fails = [this](const FakeDisk::Step& step) { return fails(step); };
}

void Machine::before_step(const FakeDisk::Step& step) {
    const bool is_snapshot = step.name.starts_with("unfinished-snapshot");
    const bool is_compression = step.name.starts_with("unfinished-journal");
    const bool is_running = history_ != nullptr;
    if (counts_down(steps_to_crash_) ||
        (crashes_in_snapshot_ && is_snapshot && random_.one_in(3))) {
        trace_.count("crash at " + name_of(step.kind));
        trace_.count("crash in compression", is_compression && is_running);
        trace_.count("crash in recovery", !is_running);
        trace_.count("crash in a snapshot", is_snapshot && is_running);
        crashes_in_snapshot_ = false;
        disk_->crash_at(0);
        throw FakeDisk::Crash{};
    }
    trace_.count("segment pruned", is_running && step.kind == FakeDisk::Step::Kind::remove &&
                                       step.name.starts_with(journal::segment_prefix));
    trace_.count("samples pruned", is_running && step.kind == FakeDisk::Step::Kind::remove &&
                                       step.name.starts_with(journal::samples_prefix));
    trace_.count("segment compressed", is_compression && step.kind == FakeDisk::Step::Kind::rename);
    trace_.count("checkpoint", step.kind == FakeDisk::Step::Kind::rename &&
                                   step.name.starts_with("unfinished-checkpoint"));
    trace_.count("torn tail", step.kind == FakeDisk::Step::Kind::create &&
                                  step.name.starts_with(journal::trimmed_prefix));
}

bool Machine::fails(const FakeDisk::Step& step) {
    if (!counts_down(steps_to_failure_)) {
        return false;
    }
    trace_.count("failed " + name_of(step.kind));
    timeline_.has_been_full |=
        step.kind == FakeDisk::Step::Kind::create && step.name.starts_with(journal::samples_prefix);
    has_failed_step_ = timeline_.has_had_disk_faults = true;
    return true;
}

void Machine::work() {
    if (counts_down(works_while_full_)) {
        disk_->capacity_bytes = UINT64_MAX;
    }
    if (idle_works_ > 0) {
        --idle_works_;
        trace_.count("journal congested", history_->journal->is_congested());
        return;
    }
    for (int left = random_.below(6); left > 0; --left) {
        scheduler_->step(random_);
    }
}

void Machine::cause_fault() {
    switch (random_.below(10)) {
        case 0:
            trace_.count("crash between steps");
            throw FakeDisk::Crash{};
        case 1:
        case 2:
            steps_to_crash_ = 1 + random_.below(12);
            break;
        case 3:
            crashes_in_snapshot_ = true;
            break;
        case 4:
        case 5:
            steps_to_failure_ = 1 + random_.below(12);
            break;
        case 6:
            disk_->capacity_bytes = disk_->used_bytes() + random_.below(4000U);
            works_while_full_ = 1 + random_.below(80);
            timeline_.has_had_disk_faults = timeline_.has_been_full = true;
            break;
        case 7:
            scheduler_->kills_children = !scheduler_->kills_children;
            timeline_.has_had_disk_faults = true;
            break;
        default:
            idle_works_ = random_.below(40);
    }
}

void Machine::mend() {
    steps_to_crash_ = steps_to_failure_ = idle_works_ = 0;
    crashes_in_snapshot_ = scheduler_->kills_children = false;
    disk_->capacity_bytes = UINT64_MAX;
}

bool Machine::close() {
    server_->finish();
    scheduler_->drain();
    if (!history_->journal->close()) {
        REQUIRE((has_failed_step_ || disk_->capacity_bytes != UINT64_MAX));
        return false;
    }
    timeline_.promise(timeline_.newest());
    trace_.count("clean stop");
    return true;
}

void Machine::restart() {
    if (history_ != nullptr) {
        const auto& store = server_->store;
        timeline_.check_hash(number(store.sequence()), world::state_hash(store.world()));
    }
    for (int attempt = 0;; ++attempt) {
        lose_process();
        if (attempt >= 3) {
            mend();
        } else if (random_.one_in(3)) {
            (random_.one_in(4) ? steps_to_failure_ : steps_to_crash_) = 1 + random_.below(12);
        }
        try {
            if (start()) {
                return;
            }
        } catch (const FakeDisk::Crash&) {
            trace_.count("two crashes in a row", attempt > 0);
        }
        REQUIRE(attempt < 3);
    }
}

void Machine::lose_process() {
    history_ = nullptr;
    scheduler_ = std::make_unique<ManualScheduler>();
    server_ = std::make_unique<Server>(clock);
    has_failed_step_ = false;
    if (random_.one_in(3)) {
        trace_.count("kill");
        replace_disk(disk_->after_kill());
    } else {
        trace_.count("loss of power");
        const auto loss =
            random_.pick(std::array{Loss::everything, Loss::everything, Loss::contents,
                                    Loss::random, Loss::random, Loss::random});
        replace_disk(std::make_unique<FakeDisk>(disk_->after_power_loss(loss, random_.bits())));
    }
}

bool Machine::start() {
    settings_.sync = timeline_.promised() > 0 ? later_sync_ : SyncMode::always;
    const auto stop_at_once = [this](const Error& error) {
        if (!has_failed_step_) {
            FAIL("the journal gives up with no cause: " << error.message);
        }
        trace_.count("journal gives up");
        disk_->crash_at(0);
        throw FakeDisk::Crash{};
    };
    auto opened = journal::Journal::open(
        {*disk_, *scheduler_, server_->log, stop_at_once, [this] { return clock.wall; },
         [this] { return clock.steady; }, [this] { return Id{random_.bits(), random_.bits()}; }},
        settings_, server_->store);
    if (!opened) {
        const auto code = opened.error().code;
        INFO(opened.error().message);
        REQUIRE((code == ErrorCode::disk_full ? disk_->capacity_bytes != UINT64_MAX
                                              : code == ErrorCode::disk_error && has_failed_step_));
        trace_.count("start refused");
        return false;
    }
    trace_.count("start on a full disk", (*opened)->admin().stats()->refuses_writes);
    const auto position = (*opened)->position();
    INFO("a start at " << number(position.sequence));
    timeline_.restart(position, settings_.sync != SyncMode::always, server_->store);
    timeline_.has_been_full = disk_->capacity_bytes != UINT64_MAX;
    const auto history = (*opened)->admin().stats();
    for (const auto& mark : history->marks) {
        REQUIRE_FALSE(timeline_.dropped_marks.contains(mark.label));
    }
    for (const WorldPosition start : unrecorded_starts_) {
        if (!(*opened)->includes(start)) {
            timeline_.lose_epoch(start.epoch);
        }
    }
    if (!(*opened)->includes(position)) {
        REQUIRE(disk_->capacity_bytes != UINT64_MAX);
        unrecorded_starts_.push_back(position);
    }
    timeline_.check_store(server_->store);

    journal::Journal& journal = **opened;
    const std::shared_ptr<History> owner(
        new History{std::move(*opened),
                    {journal.history(), timeline_},
                    {server_->store, replica_limits_for(settings_)}});
    history_ = owner.get();
    history_->source.attach(&journal);
    server_->serve(history_->witness.history(), owner, position.epoch,
                   [this] { return history_->witness.occasion(); });
    server_->service().world_id = journal.manifest().world;
    server_->service().source = &history_->source;
    return true;
}

}  // namespace ecsd::test::simulation
