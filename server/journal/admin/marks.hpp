#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "commands/history_admin.hpp"
#include "journal/appender.hpp"
#include "journal/environment.hpp"
#include "journal/files/ledger.hpp"
#include "journal/inventory.hpp"
#include "journal/upkeep/snapshotter.hpp"

namespace ecsd::journal {

/// Gives moments their labels, and drops them. The ledger holds the list.
class Marks {
public:
    static constexpr std::size_t max_count = 10'000;

    /// Adds a `MarkRecord` to the journal, or says why there is no room for it.
    using Append = std::function<Result<void>(RecordKind kind, const ByteWriter& payload)>;

    Marks(const Environment& environment, Ledger& ledger, const Inventory& inventory,
          Appender& appender, Snapshotter& snapshotter, Append append)
        : environment_(environment),
          ledger_(ledger),
          inventory_(inventory),
          appender_(appender),
          snapshotter_(snapshotter),
          append_(std::move(append)) {}

    void add(const wire::Mark& command, const records::Origin& origin,
             const commands::HistoryAdmin::Answer& answer);
    void drop(const wire::Unmark& command, const records::Origin& origin,
              const commands::HistoryAdmin::Answer& answer);

    /// For a copy, or a cluster's member: each is to have a snapshot of each kept mark.
    void share() noexcept { is_shared_ = true; }
    /// The ledger has just noted this record of the leader's.
    void copied(const Record& record);
    bool is_keeping(std::string_view label) const { return snapshotter_.is_keeping(label); }
    /// The directory has a snapshot of this mark of the leader's.
    void adopt(const MarkInfo& mark) { ledger_.put_mark(mark); }
    /// The same for the file that has been fetched, which is whole and synced.
    void install_fetched(const std::string& label, std::function<void(const Result<void>&)> done);

    /// Takes note of what pruning and users have removed from the directory.
    void forget_removed();

private:
    void add_and_keep(const MarkInfo& mark, const std::shared_ptr<ByteWriter>& payload,
                      const commands::HistoryAdmin::Answer& answer);
    void settle_snapshot(const MarkInfo& mark);
    void remove_snapshot(const std::string& label);
    Result<void> check_settled(std::string_view label) const;
    Result<MarkInfo> find(std::string_view label) const;
    Result<void> check_new_label(std::string_view label) const;

    const Environment& environment_;
    Ledger& ledger_;
    const Inventory& inventory_;
    Appender& appender_;
    Snapshotter& snapshotter_;
    Append append_;
    bool is_shared_ = false;
    /// In lower case.
    std::set<std::string> dropping_;
};

}  // namespace ecsd::journal
