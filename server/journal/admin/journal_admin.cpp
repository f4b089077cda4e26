#include "journal/admin/journal_admin.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include <fmt/format.h>

#include "base/duration.hpp"

namespace ecsd::journal {

JournalAdmin::JournalAdmin(const Environment& environment, const Settings& settings,
                           const Manifest& manifest, Ledger& ledger, const Inventory& inventory,
                           Appender& appender, Snapshotter& snapshotter, Steward& steward,
                           Sampler& sampler, const SampleFiles& samples, const Spending& spending,
                           const commands::Store& store, Marks::Append append_mark)
    : environment_(environment),
      settings_(settings),
      manifest_(manifest),
      ledger_(ledger),
      inventory_(inventory),
      appender_(appender),
      snapshotter_(snapshotter),
      steward_(steward),
      sampler_(sampler),
      samples_(samples),
      spending_(spending),
      store_(store),
      marks_(environment, ledger, inventory, appender, snapshotter, std::move(append_mark)),
      backups_(environment),
      oldest_(inventory.oldest().sequence) {
    last_minute_.push(totals());
}

void JournalAdmin::upkeep(WorldTime now) {
    last_minute_.push(totals());
    const auto oldest = inventory_.oldest();
    const auto reach = now - oldest.world_time;
    // Age takes a snapshot only once the next one is that old too.
    if (std::exchange(oldest_, oldest.sequence) == oldest.sequence ||
        reach >= settings_.retain_age ||
        (last_warning_ && now - *last_warning_ < pause_between_warnings)) {
        return;
    }
    last_warning_ = now;
    environment_.log.write(log::Level::warn,
                           fmt::format("history reaches back only {}, and --retain-age is {}. {}",
                                       rough_duration(reach), rough_duration(settings_.retain_age),
                                       advice_on(spending_, store_.world().catalog())));
}

Growth JournalAdmin::growth() const {
    const Totals now = totals();
    const Totals& then = last_minute_.front();
    const double seconds =
        std::max(std::chrono::duration<double>(now.time - then.time).count(), 1.0);
    return {.journal = static_cast<double>(now.journal_bytes - then.journal_bytes) / seconds,
            .samples = static_cast<double>(now.sample_bytes - then.sample_bytes) / seconds,
            .kept_part = inventory_.kept_part(),
            .snapshot_bytes = inventory_.snapshots.empty() ? store_.world().memory_bytes()
                                                           : inventory_.snapshots.back().bytes,
            .room = steward_.room_for_history()};
}

void JournalAdmin::run(const wire::Command& command, const records::Origin& origin,
                       const access::Rights& rights, const Answer& answer) {
    if (command.action_type() != wire::Action::ReadBackup) {
        marks_.forget_removed();
    }
    switch (command.action_type()) {
        case wire::Action::Snapshot:
            snapshot(answer);
            break;
        case wire::Action::Mark:
            sampler_.take_all();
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
            HistoryAdmin::run(command, origin, rights, answer);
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
    sampler_.take_all();
    const auto files = backups_.begin(connection, manifest_, ledger_, inventory_, samples_);
    appender_.sync([this, answer, files](const Result<void>& synced) {
        sampler_.when_written(
            [answer, output = synced ? files : synced.error()] { answer(output); });
    });
}

std::optional<commands::HistoryStats> JournalAdmin::stats() {
    static constexpr std::array<std::string_view, 3> modes{"always", "interval", "never"};
    marks_.forget_removed();
    const Growth rates = growth();
    const Reach reach = reach_at(rates, settings_);
    const bool from_start = inventory_.starts_empty || inventory_.snapshots.empty();
    return commands::HistoryStats{
        .sync = modes.at(static_cast<std::size_t>(settings_.sync)),
        .journal_bytes = inventory_.journal_bytes(),
        .snapshot_bytes = inventory_.snapshot_bytes(),
        .snapshots = static_cast<std::uint32_t>(inventory_.snapshots.size()),
        .written_bytes = appender_.appended_bytes(),
        .bytes_per_second = static_cast<std::uint64_t>(rates.journal),
        .unsynced_bytes = appender_.unsynced_bytes(),
        .oldest_sequence = inventory_.oldest().sequence,
        .oldest_time = from_start ? manifest_.created : inventory_.snapshots.front().time,
        .newest_sequence = ledger_.sequence,
        .marks = ledger_.marks,
        .free_bytes = steward_.measure_free_bytes(),
        .refuses_writes = steward_.refuses_writes(),
        .components = spending_.by_component(store_.world().catalog()),
        .clients = spending_.by_client(),
        .sample_bytes = samples_.bytes(),
        .sample_bytes_per_second = static_cast<std::uint64_t>(rates.samples),
        .reach = reach.history,
        .sample_reach = reach.samples,
        .retain_age = settings_.retain_age,
        .advice = reach.history < settings_.retain_age
                      ? advice_on(spending_, store_.world().catalog())
                      : ""};
}

}  // namespace ecsd::journal
