#include "simulation/replica/drive.hpp"

#include <array>
#include <utility>

#include "journal/files/format.hpp"
#include "replay/verification.hpp"
#include "simulation/machine.hpp"
#include "support/catch.hpp"

namespace ecsd::test::simulation {

Drive::Drive(Trace& trace, Timeline& timeline, std::string owner)
    : trace_(trace), random_(trace.random), timeline_(timeline), owner_(std::move(owner)) {
    disk_->copies_on_write = random_.one_in(3);
}

journal::Environment Drive::environment(log::Log& log, const FakeClock& clock) {
    return {*disk_,
            *scheduler_,
            log,
            [this](const Error& error) { give_up(error); },
            [&clock] { return clock.wall; },
            [&clock] { return clock.steady; },
            [this] { return Id{random_.bits(), random_.bits()}; }};
}

void Drive::boot(const std::function<void()>& discard, const std::function<Result<void>()>& start) {
    using enum FakeDisk::Loss;
    for (int attempt = 0;; ++attempt) {
        REQUIRE(attempt < 8);
        discard();
        const bool is_kill = random_.one_in(3);
        trace_.count(owner_ + (is_kill ? " killed" : " loses power"), has_crashed_);
        const auto loss = random_.pick(std::array{everything, contents, random});
        replace(is_kill
                    ? disk_->after_kill()
                    : std::make_unique<FakeDisk>(disk_->after_power_loss(loss, random_.bits())));
        has_failed_step_ = has_crashed_ = false;
        steps_to_crash_ =
            !is_mended_ && attempt < 2 && random_.one_in(4) ? 1 + random_.below(8) : 0;
        if (attempt >= 2) {
            make_room();
        }
        task_ = "in recovery";
        try {
            const auto started = start();
            if (started) {
                rest();
                return;
            }
            require_cause(started.error());
        } catch (const FakeDisk::Crash&) {
            trace_.count(owner_ + " crashes twice in a row", attempt > 0);
        }
    }
}

void Drive::replace(std::unique_ptr<FakeDisk> disk) {
    scheduler_ = std::make_unique<ManualScheduler>();
    disk->capacity_bytes = disk_->capacity_bytes;
    disk->copies_on_write = disk_->copies_on_write;
    disk_ = std::move(disk);
    disk_->before_step = [this](const FakeDisk::Step& step) { before_step(step); };
    disk_->fails = [this](const FakeDisk::Step& /*step*/) { return fails(); };
}

void Drive::before_step(const FakeDisk::Step& step) {
    const auto touches = [&](std::string_view part) {
        return step.name.find(part) != std::string::npos;
    };
    if (task_.empty()) {
        task_ = touches("seed-") ? "in a seed" : touches("cut-") ? "in a cut" : "";
    }
    if (!ambush_.empty() && touches(ambush_)) {
        ambush_ = {};
        crash_soon();
    }
    if (counts_down(steps_to_crash_)) {
        trace_.count(owner_ + " crashes " + std::string(task_.empty() ? "at a step" : task_));
        crash();
    }
    if (step.kind == FakeDisk::Step::Kind::rename && touches("unfinished-seed-")) {
        const bool has_world = disk_->size_of(journal::manifest_name).has_value();
        trace_.count(owner_ + (has_world ? " seeded again" : " seeded"));
    }
    if (step.kind == FakeDisk::Step::Kind::create && step.name.starts_with("cut-")) {
        trace_.count(owner_ + " cuts its journal");
        // Cuts are too rare to leave that to chance.
        if (!is_mended_ && random_.one_in(3)) {
            steps_to_crash_ = 1 + random_.below(24);
        }
    }
}

bool Drive::fails() {
    const bool is_due = counts_down(steps_to_failure_);
    has_failed_step_ = has_failed_step_ || is_due;
    return is_due;
}

void Drive::work() {
    for (int left = random_.below(8); left > 0; --left) {
        scheduler_->step(random_);
        rest();
    }
}

void Drive::crash_soon() {
    steps_to_crash_ = 1 + random_.below(12);
}

void Drive::fail_soon() {
    steps_to_failure_ = 1 + random_.below(12);
}

void Drive::fill() {
    disk_->capacity_bytes = disk_->used_bytes() + random_.below(2000U);
}

void Drive::take_copy() {
    copy_ = disk_->after_power_loss(FakeDisk::Loss::random, random_.bits());
}

void Drive::put_back() {
    replace(std::make_unique<FakeDisk>(copy_.value()));
}

void Drive::wipe() {
    copy_.reset();
    replace(std::make_unique<FakeDisk>());
}

void Drive::mend() {
    steps_to_crash_ = steps_to_failure_ = 0;
    ambush_ = {};
    is_mended_ = true;
    make_room();
}

void Drive::require_cause(const Error& error) const {
    INFO(owner_ << " gives up: " << error.message);
    REQUIRE((error.code == ErrorCode::disk_full
                 ? disk_->capacity_bytes != UINT64_MAX
                 : error.code == ErrorCode::disk_error && has_failed_step_));
}

void Drive::give_up(const Error& error) {
    require_cause(error);
    crash();
}

void Drive::crash() {
    has_crashed_ = true;
    disk_->crash_at(0);
    throw FakeDisk::Crash{};
}

void Drive::check_replay(Sequence sequence) {
    INFO("the directory of a " << owner_);
    const replay::Recording recording(journal::Archive::open(*disk_).value(),
                                      [](std::string_view warning) { FAIL(warning); });
    replay::OfflineStore store;
    replay::Player player(recording, store);
    const auto damage = replay::verify(player, {}, {}).value().damage;
    CAPTURE(damage);
    REQUIRE(damage.empty());
    REQUIRE(store.sequence() == sequence);
    timeline_.check_store(store, Timeline::Samples::older);
}

}  // namespace ecsd::test::simulation
