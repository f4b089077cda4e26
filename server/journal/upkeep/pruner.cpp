#include "journal/upkeep/pruner.hpp"

#include <utility>

#include <fmt/format.h>

namespace ecsd::journal {

void Pruner::Backlog::add(const std::vector<std::string>& more) {
    const std::scoped_lock lock(mutex);
    names.insert(names.end(), more.begin(), more.end());
}

void Pruner::Backlog::remove_all(Disk& disk) {
    const std::scoped_lock one_at_a_time(removing);
    for (std::unique_lock lock(mutex); !names.empty(); names.pop_front()) {
        const auto name = names.front();
        lock.unlock();
        disk.remove(name);
        disk.sync();
        lock.lock();
    }
}

Pruner::Pruner(const Environment& environment, const Settings& settings, Ledger& ledger,
               Inventory& inventory, Appender& appender, std::function<void()> on_done)
    : environment_(environment),
      settings_(settings),
      ledger_(ledger),
      inventory_(inventory),
      appender_(appender),
      on_done_(std::move(on_done)) {}

void Pruner::keep_limits(WorldTime now) {
    if (take(inventory_.prune(settings_, now), false) ||
        (next_attempt_ && environment_.steady_clock() >= *next_attempt_)) {
        start_removing();
    }
}

void Pruner::give_way(std::uint64_t bytes) {
    if (take(inventory_.prune_bytes(bytes), true)) {
        start_removing();
    }
}

void Pruner::give_way_now(std::uint64_t bytes) {
    take(inventory_.prune_bytes(bytes), true);
    // For what is left if this throws.
    next_attempt_ = environment_.steady_clock();
    backlog_->remove_all(environment_.disk);
    next_attempt_.reset();
}

void Pruner::between_removals(std::function<void(Disk&)> work, Done done) {
    do_chore(
        environment_, appender_,
        [backlog = backlog_, work = std::move(work)](Disk& disk) {
            const std::scoped_lock no_removal(backlog->removing);
            work(disk);
        },
        std::move(done));
}

bool Pruner::take(const std::vector<std::string>& names, bool lacks_space) {
    if (names.empty()) {
        return false;
    }
    backlog_->add(names);
    const auto oldest = inventory_.snapshots.front().sequence;
    ledger_.drop_marks_before(oldest);
    const auto why = fmt::format("the disk of {} is nearly full, so history gives way: ",
                                 environment_.disk.path({}));
    environment_.log.announce(lacks_space ? log::Level::warn : log::Level::info,
                              fmt::format("{}pruning {} files; replay now starts at sequence {}",
                                          lacks_space ? why : "", names.size(), number(oldest)));
    return true;
}

void Pruner::start_removing() {
    next_attempt_.reset();
    do_chore(
        environment_, appender_, [backlog = backlog_](Disk& disk) { backlog->remove_all(disk); },
        [this](const Result<void>& removed) {
            --removals_;
            if (!removed) {
                next_attempt_ = environment_.steady_clock() + pause_after_failure;
                environment_.log.write(
                    log::Level::error,
                    removed.error().message + "; no later file is pruned until it has gone");
            }
            on_done_();
        });
    ++removals_;
}

}  // namespace ecsd::journal
