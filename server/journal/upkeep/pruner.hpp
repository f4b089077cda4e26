#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "journal/appender.hpp"
#include "journal/environment.hpp"
#include "journal/files/ledger.hpp"
#include "journal/inventory.hpp"
#include "journal/upkeep/chore.hpp"

namespace ecsd::journal {

/// Removes the oldest history: one file at a time and in order, so that neither a crash nor a
/// failure leaves a gap in the middle.
class Pruner {
public:
    static constexpr std::chrono::seconds pause_after_failure{60};

    /// `on_done` is called when removals that were started have ended.
    Pruner(const Environment& environment, const Settings& settings, Ledger& ledger,
           Inventory& inventory, Appender& appender, std::function<void()> on_done);

    /// Starts removing what is beyond the settings' limits.
    void keep_limits(WorldTime now);

    /// Starts removing this much, or all that can go, and warns of it.
    void give_way(std::uint64_t bytes);
    /// The same, on this thread, for a request that is waiting. It may throw a `DiskError`.
    void give_way_now(std::uint64_t bytes);

    /// Does a chore during which no file is removed.
    void between_removals(std::function<void(Disk&)> work, Done done);

    bool is_busy() const noexcept { return removals_ > 0; }

private:
    /// What has left the inventory and is still on the disk, oldest first.
    struct Backlog {
        std::mutex mutex;
        std::deque<std::string> names;
        /// Held while a file is removed, so that `add` need not wait for the disk.
        std::mutex removing;

        void add(const std::vector<std::string>& more);
        void remove_all(Disk& disk);
    };

    /// False if there are no names.
    bool take(const std::vector<std::string>& names, bool lacks_space);
    void start_removing();

    const Environment& environment_;
    const Settings& settings_;
    Ledger& ledger_;
    Inventory& inventory_;
    Appender& appender_;
    std::function<void()> on_done_;

    std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();
    std::size_t removals_ = 0;
    /// After a failure, when to try again.
    std::optional<std::chrono::steady_clock::time_point> next_attempt_;
};

}  // namespace ecsd::journal
