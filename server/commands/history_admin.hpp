#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "commands/replies/reply_writer.hpp"
#include "records/origin.hpp"
#include "spelling/wall_time.hpp"
#include "wire/features.hpp"

namespace ecsd::commands {

struct MarkInfo {
    std::string label;
    Sequence sequence{};
    WallTime time;
    /// It has a snapshot of its own, which is never pruned.
    bool kept = false;
};

/// What a component or a client has added to the journal.
struct JournalShare {
    std::string name;
    std::uint64_t bytes = 0;
};

/// The fields of `wire::HistoryStats`.
struct HistoryStats {
    std::string_view sync;
    std::uint64_t journal_bytes = 0;
    std::uint64_t snapshot_bytes = 0;
    std::uint32_t snapshots = 0;
    std::uint64_t written_bytes = 0;
    std::uint64_t bytes_per_second = 0;
    std::uint64_t unsynced_bytes = 0;
    Sequence oldest_sequence{};
    WallTime oldest_time;
    Sequence newest_sequence{};
    std::span<const MarkInfo> marks;
    std::uint64_t free_bytes = 0;
    bool refuses_writes = false;
    std::vector<JournalShare> components{};
    std::vector<JournalShare> clients{};
    std::uint64_t sample_bytes = 0;
    std::uint64_t sample_bytes_per_second = 0;
    std::chrono::seconds reach{};
    std::chrono::seconds sample_reach{};
    std::chrono::seconds retain_age{};
    std::string advice{};
};

/// What clients can ask of a world's past. As it stands there is no past, and it refuses them.
class HistoryAdmin {
public:
    /// Adds a command's result to its reply.
    using Output = std::function<void(ReplyWriter& reply)>;
    using Answer = std::function<void(const Result<Output>& output)>;

    virtual ~HistoryAdmin() = default;

    /// What it adds to the features that every server has.
    virtual Features features() const { return {}; }

    /// Runs a command for which `is_about_history` holds. `answer` is called once, now or later;
    /// the other arguments last only for this call. `rights` have been found to allow the command.
    virtual void run(const wire::Command& command, const records::Origin& origin,
                     const access::Rights& rights, const Answer& answer);

    /// Lets go of what was held for a connection.
    virtual void disconnected(std::uint64_t /*connection*/) noexcept {}

    virtual std::optional<HistoryStats> stats() { return std::nullopt; }
};

/// The output of a Snapshot, Mark, Seek or Step. It copies `origin`.
HistoryAdmin::Output moment_output(Sequence sequence, WallTime time,
                                   const records::Origin& origin = {},
                                   std::vector<std::string> commands = {},
                                   bool samples_gone = false);

}  // namespace ecsd::commands
