#include "journal/journal_admin.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace ecsd::journal {

JournalAdmin::JournalAdmin(const Environment& environment, const Settings& settings,
                           const Manifest& manifest, Ledger& ledger, const Inventory& inventory,
                           Appender& appender, Snapshotter& snapshotter, Steward& steward,
                           Marks::Append append_mark)
    : environment_(environment),
      settings_(settings),
      manifest_(manifest),
      ledger_(ledger),
      inventory_(inventory),
      appender_(appender),
      snapshotter_(snapshotter),
      steward_(steward),
      marks_(environment, ledger, inventory, appender, snapshotter, std::move(append_mark)),
      backups_(environment) {
    measure_growth();
}

void JournalAdmin::run(const wire::Command& command, const records::Origin& origin,
                       const Answer& answer) {
    if (command.action_type() != wire::Action::ReadBackup) {
        marks_.forget_removed();
    }
    switch (command.action_type()) {
        case wire::Action::Snapshot:
            snapshot(answer);
            break;
        case wire::Action::Mark:
            marks_.add(*command.action_as_Mark(), origin, answer);
            break;
        case wire::Action::Unmark:
            marks_.drop(*command.action_as_Unmark(), origin, answer);
            break;
        case wire::Action::Backup:
            backup(origin.connection, answer);
            break;
        case wire::Action::ReadBackup:
            backups_.read(origin.connection, *command.action_as_ReadBackup(), answer);
            break;
        default:
            HistoryAdmin::run(command, origin, answer);
    }
}

void JournalAdmin::snapshot(const Answer& answer) {
    snapshotter_.take([this, answer](const Result<void>& taken) {
        if (taken) {
            answer(commands::moment_output(inventory_.snapshots.back().sequence,
                                           inventory_.snapshots.back().time));
        } else {
            answer(taken.error());
        }
    });
}

void JournalAdmin::backup(std::uint64_t connection, const Answer& answer) {
    const auto files = backups_.begin(connection, manifest_, ledger_, inventory_);
    appender_.sync(
        [answer, files](const Result<void>& synced) { answer(synced ? files : synced.error()); });
}

std::optional<commands::HistoryStats> JournalAdmin::stats() {
    static constexpr std::array<std::string_view, 3> modes{"always", "interval", "never"};
    marks_.forget_removed();
    const std::chrono::duration<double> span = environment_.steady_clock() - growth_.front().time;
    const auto grown = static_cast<double>(appender_.appended_bytes() - growth_.front().bytes);
    const bool from_start = inventory_.starts_empty || inventory_.snapshots.empty();
    return commands::HistoryStats{
        .sync = modes.at(static_cast<std::size_t>(settings_.sync)),
        .journal_bytes = inventory_.journal_bytes(),
        .snapshot_bytes = inventory_.snapshot_bytes(),
        .snapshots = static_cast<std::uint32_t>(inventory_.snapshots.size()),
        .written_bytes = appender_.appended_bytes(),
        .bytes_per_second = static_cast<std::uint64_t>(grown / std::max(span.count(), 1.0)),
        .unsynced_bytes = appender_.unsynced_bytes(),
        .oldest_sequence = from_start ? Sequence{} : inventory_.snapshots.front().sequence,
        .oldest_time = from_start ? manifest_.created : inventory_.snapshots.front().time,
        .newest_sequence = ledger_.sequence,
        .marks = ledger_.marks,
        .free_bytes = steward_.measure_free_bytes(),
        .refuses_writes = steward_.refuses_writes()};
}

}  // namespace ecsd::journal
