#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include <ecsd/ring_buffer.hpp>

#include "base/protocol_limits.hpp"
#include "commands/history_admin.hpp"
#include "commands/store.hpp"
#include "journal/admin/backups.hpp"
#include "journal/admin/marks.hpp"
#include "journal/admin/reach.hpp"
#include "journal/admin/spending.hpp"
#include "journal/appender.hpp"
#include "journal/environment.hpp"
#include "journal/samples/sample_files.hpp"
#include "journal/samples/sampler.hpp"
#include "journal/settings.hpp"
#include "journal/upkeep/snapshotter.hpp"
#include "journal/upkeep/steward.hpp"
#include "wire/features.hpp"

namespace ecsd::journal {

/// Answers clients who ask a live journal for a snapshot, a mark, a backup or its statistics.
class JournalAdmin final : public commands::HistoryAdmin {
public:
    JournalAdmin(const Environment& environment, const Settings& settings, const Manifest& manifest,
                 Ledger& ledger, const Inventory& inventory, Appender& appender,
                 Snapshotter& snapshotter, Steward& steward, Sampler& sampler,
                 const SampleFiles& samples, const Spending& spending, const commands::Store& store,
                 Marks::Append append_mark);

    Marks& marks() noexcept { return marks_; }

    Features features() const override { return {journal_feature, replication_feature}; }
    void run(const wire::Command& command, const records::Origin& origin,
             const access::Rights& rights, const Answer& answer) override;
    void disconnected(std::uint64_t connection) noexcept override { backups_.end(connection); }
    std::optional<commands::HistoryStats> stats() override;

    /// To be called about once a second, so that `stats` has the last minute's rates. It warns if
    /// history has had to go before its time.
    void upkeep(WorldTime now);

private:
    static constexpr std::chrono::hours pause_between_warnings{1};

    struct Totals {
        std::chrono::steady_clock::time_point time;
        std::uint64_t journal_bytes;
        std::uint64_t sample_bytes;
    };

    Totals totals() const {
        return {environment_.steady_clock(), appender_.appended_bytes(), sampler_.taken_bytes()};
    }
    Growth growth() const;

    void snapshot(const Answer& answer);
    void backup(std::uint64_t connection, const Answer& answer);

    const Environment& environment_;
    const Settings& settings_;
    const Manifest& manifest_;
    const Ledger& ledger_;
    const Inventory& inventory_;
    Appender& appender_;
    Snapshotter& snapshotter_;
    Steward& steward_;
    Sampler& sampler_;
    const SampleFiles& samples_;
    const Spending& spending_;
    const commands::Store& store_;
    Marks marks_;
    Backups backups_;
    RingBuffer<Totals> last_minute_{60};
    /// As of the last upkeep.
    Sequence oldest_;
    std::optional<WorldTime> last_warning_;
};

}  // namespace ecsd::journal
