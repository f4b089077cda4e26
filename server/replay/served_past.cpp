#include "replay/served_past.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "access/disclosure.hpp"
#include "base/failure.hpp"
#include "replay/moment.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::replay {
namespace {

std::uint64_t total_bytes(const std::vector<journal::StoredFile>& files) {
    std::uint64_t bytes = 0;
    for (const auto& stored : files) {
        bytes += stored.file->size();
    }
    return bytes;
}

/// Calls `visit` with the record of the change `sequence`, unless that cannot be read.
void read_change(const Recording& recording, Sequence sequence,
                 const std::function<void(const journal::Record&)>& visit) {
    if (sequence == Sequence{}) {
        return;
    }
    static_cast<void>(recording.read_after(Sequence{number(sequence) - 1}, [&](const auto& record) {
        if (record.kind != journal::RecordKind::change) {
            return true;
        }
        visit(record);
        return false;
    }));
}

}  // namespace

Result<void> check_since(Sequence target, std::optional<Sequence> since) {
    if (since && target < *since) {
        return failure(ErrorCode::invalid_argument,
                       "sequence {} is before this replay's --since, which is sequence {}",
                       number(target), number(*since));
    }
    return {};
}

ServedPast::ServedPast(Player& player, std::optional<Sequence> since, Summarise summarise)
    : player_(player),
      recording_(player.recording()),
      since_(since),
      summarise_(std::move(summarise)) {
    const auto& archive = recording_.archive();
    stats_ = {.journal_bytes = total_bytes(archive.segments),
              .snapshot_bytes = total_bytes(archive.snapshots),
              .snapshots = static_cast<std::uint32_t>(archive.snapshots.size()),
              .oldest_sequence = recording_.oldest().sequence,
              .oldest_time = recording_.oldest().time,
              .newest_sequence = recording_.end(),
              .marks = recording_.marks()};
    if (since && *since > stats_.oldest_sequence) {
        stats_.oldest_sequence = *since;
        read_change(recording_, *since,
                    [&](const journal::Record& change) { stats_.oldest_time = change.time; });
    }
}

Result<void> ServedPast::append(Sequence /*sequence*/, std::optional<commands::WorldTime> /*time*/,
                                std::span<const std::byte> /*record*/) {
    return failure(ErrorCode::read_only,
                   "this world is a replay, and cannot be changed; fork a writable one with `ecsd "
                   "replay DIR --until {} --into NEW`",
                   number(player_.sequence()));
}

void ServedPast::run(const wire::Command& command, const records::Origin& /*origin*/,
                     const access::Rights& rights, const Answer& answer) {
    if (const auto* seek = command.action_as_Seek()) {
        answer(move_to(find_moment(recording_, view(seek->moment())), rights));
    } else if (const auto* step = command.action_as_Step()) {
        answer(move_to(step_target(step->count()), rights));
    } else {
        answer(failure(ErrorCode::read_only,
                       "this world is a replay, and has no journal of its own to mark, snapshot or "
                       "back up; fork it with `ecsd replay DIR --until {} --into NEW`",
                       number(player_.sequence())));
    }
}

Result<Sequence> ServedPast::step_target(std::int64_t count) const {
    const auto now = number(player_.sequence());
    const auto target = now + static_cast<std::uint64_t>(count);
    if (count < 0 && target > now) {
        return failure(ErrorCode::invalid_argument,
                       "a step of {} from sequence {} goes back beyond the start; {}", count, now,
                       recording_.describe_reach());
    }
    ECSD_TRY(recording_.check_reachable(Sequence{target}));
    return Sequence{target};
}

Result<ServedPast::Output> ServedPast::move_to(const Result<Sequence>& target,
                                               const access::Rights& rights) {
    const auto shown = [&](const auto& failed) {
        return access::error_shown_to(rights, failed.error());
    };
    if (!target) {
        return shown(target);
    }
    ECSD_TRY(check_since(*target, since_));
    const auto start = player_.sequence();
    const auto moved = seek(*target);
    if (moved) {
        return describe_moment(rights);
    }
    if (const auto restored = seek(start); !restored) {
        // Part of a world would pass for a whole one.
        player_.clear();
        return failure(
            moved.error().code,
            "{}. The way back to sequence {} has failed too, so the world is empty until "
            "a seek succeeds: {}",
            shown(moved).message, number(start), shown(restored).message);
    }
    return shown(moved);
}

Result<void> ServedPast::seek(Sequence target) {
    try {
        return player_.seek(target);
    } catch (const std::bad_alloc&) {
        player_.clear();
        return failure(ErrorCode::limit_exceeded, "there is not enough memory for sequence {}",
                       number(target));
    }
}

ServedPast::Output ServedPast::describe_moment(const access::Rights& rights) const {
    auto output = commands::moment_output(player_.sequence(), player_.ledger().time, {}, {},
                                          player_.lacks_samples());
    if (!rights.sees_all() || !rights.may.has(access::Right::history)) {
        return output;
    }
    if (const auto* record = player_.applied();
        record != nullptr && record->kind == journal::RecordKind::change) {
        return describe_change(*record);
    }
    read_change(recording_, player_.sequence(),
                [&](const journal::Record& change) { output = describe_change(change); });
    return output;
}

ServedPast::Output ServedPast::describe_change(const journal::Record& change) const {
    std::vector<std::string> lines;
    try {
        lines = summarise_ ? summarise_(change, player_) : lines;
    } catch (const std::bad_alloc&) {
        // The world has moved, so the answer must not be a refusal.
        lines = {"there is not enough memory to describe this request"};
    }
    records::ByteReader in(change.payload);
    return commands::moment_output(change.sequence, change.time, records::Origin::read(in),
                                   std::move(lines), player_.lacks_samples());
}

}  // namespace ecsd::replay
