#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "appender.hpp"
#include "environment.hpp"
#include "inventory.hpp"
#include "ledger.hpp"
#include "manifest.hpp"
#include "store.hpp"

namespace ecsd::journal {

/// Takes a running server's snapshots, and prunes what they make needless.
///
/// A forked child writes a snapshot under a temporary name and reads it back. It gets its real
/// name only once the journal is synced up to it, so it is never ahead of the durable journal.
class Snapshotter {
public:
    using Done = std::function<void(const Result<void>&)>;

    /// Each child may come to hold a copy of the whole world.
    static constexpr std::size_t max_kept_at_once = 2;
    static constexpr std::chrono::seconds pause_after_failure{60};

    Snapshotter(const Environment& environment, const Settings& settings,
                const commands::Store& store, const Manifest& manifest, Ledger& ledger,
                Inventory& inventory, Appender& appender);

    /// `done` is called once a snapshot of this moment, or of a later one, is on the disk.
    void take(Done done);

    /// Takes a snapshot of exactly this moment, which is never pruned.
    void keep(const MarkInfo& mark, Done done);
    bool is_keeping(std::string_view label) const;

    void take_if_due();
    void prune();

private:
    void start();
    void write(const std::string& name, const Ledger& ledger,
               const std::optional<std::string>& to_check,
               std::function<void(const Result<std::uint64_t>& bytes)> done);
    void publish(const std::string& name,
                 std::function<void(const Result<std::uint64_t>& bytes)> done);
    void abandon(const std::string& name, const Error& error,
                 std::function<void(const Result<std::uint64_t>& bytes)> done);
    void set_aside(const std::string& name);
    void remove(const std::vector<std::string>& names);
    void chore(std::function<void(Disk&)> work, Done done = {});

    const Environment& environment_;
    const Settings& settings_;
    const commands::Store& store_;
    const Manifest& manifest_;
    Ledger& ledger_;
    Inventory& inventory_;
    Appender& appender_;

    bool is_taking_ = false;
    /// Those who asked while a snapshot was being taken, and get the next.
    std::vector<Done> waiting_;
    std::set<std::string> keeping_;
    std::chrono::steady_clock::time_point paused_until_;
    /// What pruning has yet to remove, oldest first. Only the chores' thread looks at it.
    std::shared_ptr<std::deque<std::string>> unremoved_ =
        std::make_shared<std::deque<std::string>>();
    /// After a failure, when to try those again.
    std::optional<std::chrono::steady_clock::time_point> next_removal_;
};

}  // namespace ecsd::journal
