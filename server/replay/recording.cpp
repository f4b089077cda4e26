#include "replay/recording.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "journal/files/snapshot.hpp"

namespace ecsd::replay {

Result<Recording> Recording::open(const std::filesystem::path& directory, Warn warn) {
    auto archive = open_archive(directory);
    ECSD_TRY(archive);
    return open(std::move(*archive), std::move(warn), UINT64_MAX);
}

Result<Recording> Recording::open(journal::Archive archive, Warn warn, std::uint64_t last_index) {
    ECSD_TRY(archive.check_manifest());
    Recording recording(std::move(archive), std::move(warn), last_index);
    if (recording.bases().empty()) {
        return *recording.damage();
    }
    return recording;
}

Result<journal::Archive> open_archive(const std::filesystem::path& directory) {
    std::error_code error;
    const auto status = std::filesystem::status(directory, error);
    if (status.type() != std::filesystem::file_type::none && !is_directory(status)) {
        return failure(ErrorCode::invalid_argument, "{} {}", printable(directory.string()),
                       exists(status) ? "is not a directory" : "does not exist");
    }
    const auto disk = journal::open_directory(directory, journal::Disk::Access::read);
    ECSD_TRY(disk);
    return journal::Archive::open(**disk);
}

Recording::Recording(journal::Archive archive, Warn warn, std::uint64_t last_index)
    : archive_(std::move(archive)), warn_(std::move(warn)) {
    find_bases();
    if (bases_.empty()) {
        damage_ = failure(ErrorCode::damaged,
                          "{} has no good snapshot, and its journal does not reach back to the "
                          "start",
                          archive_.path);
        return;
    }
    const auto& segments = archive_.segments;
    const auto is_followed = [&](const Base& base) {
        return !segments.empty() && base.index >= segments.front().index;
    };
    const auto first = std::ranges::find_if(bases_, is_followed);
    oldest_ = first != bases_.end() ? *first : bases_.back();
    read_tail(last_index);
}

void Recording::find_bases() {
    if (archive_.starts_empty()) {
        bases_.push_back({.time = archive_.manifest ? archive_.manifest->created : WallTime{}});
    }
    for (const auto* files : {&archive_.kept, &archive_.checkpoints, &archive_.snapshots}) {
        for (const auto& file : *files) {
            auto ledger = journal::read_snapshot_ledger(file);
            if (!ledger) {
                warn(ledger.error().message + "; going on without it");
                continue;
            }
            bases_.insert(std::ranges::upper_bound(bases_, ledger->index, {}, &Base::index),
                          {&file, ledger->index, ledger->sequence, ledger->time});
            if (files == &archive_.kept) {
                kept_.push_back(journal::kept_mark(file, *ledger));
            }
            if (ledger->index >= last_.index) {
                last_ = std::move(*ledger);
            }
        }
    }
}

void Recording::read_tail(std::uint64_t last_index) {
    journal::Cursor cursor(archive_, last_.index, last_.sequence);
    while (!damage_ && last_.index < last_index) {
        const auto record = cursor.next();
        if (!record) {
            damage_ = record.error();
        } else if (!*record) {
            tail_ = cursor.end();
            break;
        } else if (const auto noted = last_.note(**record); !noted) {
            damage_ = cursor.damaged_record(noted.error().message);
        }
    }
    last_.keep_only(kept_);
}

Result<void> Recording::check_reachable(Sequence sequence) const {
    if (sequence > end() && damage_) {
        return failure(damage_->code, "sequence {} cannot be reached: {}", number(sequence),
                       damage_->message);
    }
    if (sequence > end()) {
        return failure(ErrorCode::invalid_argument, "sequence {} is past the end; {}",
                       number(sequence), describe_reach());
    }
    if (sequence < oldest_.sequence &&
        std::ranges::find(bases_, sequence, &Base::sequence) == bases_.end()) {
        return failure(ErrorCode::history_lost, "sequence {} is {}; {}", number(sequence),
                       describe_loss(), describe_reach());
    }
    return {};
}

std::string_view Recording::describe_loss() const {
    return oldest_.index == 0 ? "from before this world was forked or repaired"
                              : "in pruned history";
}

std::string Recording::describe_reach() const {
    constexpr std::size_t max_named = 5;
    auto text = oldest_.sequence == end() ? fmt::format("sequence {} can be reached", number(end()))
                                          : fmt::format("sequence {} to {} can be reached",
                                                        number(oldest_.sequence), number(end()));
    std::size_t count = 0;
    for (const auto& mark : kept_ | std::views::reverse) {
        if (mark.sequence < oldest_.sequence && ++count <= max_named) {
            text += fmt::format(", and the kept mark {} at {}", in_quotes(mark.label),
                                number(mark.sequence));
        }
    }
    return count > max_named ? fmt::format("{}, and {} more", text, count - max_named) : text;
}

Result<std::optional<journal::Record>> Recording::next(journal::Cursor& cursor) const {
    if (cursor.index() >= last_.index) {
        return damage_ ? Result<std::optional<journal::Record>>{*damage_}
                       : std::optional<journal::Record>{};
    }
    if (cursor.index() < oldest_.index) {
        return failure(ErrorCode::history_lost, "what came after sequence {} is {}; {}",
                       number(cursor.sequence()), describe_loss(), describe_reach());
    }
    auto record = cursor.next();
    if (record && !*record) {
        return failure(ErrorCode::damaged,
                       "the journal in {} was cut short after sequence {} while it was being read",
                       archive_.path, number(cursor.sequence()));
    }
    return record;
}

Result<void> Recording::read_after(Sequence since,
                                   const std::function<bool(const journal::Record&)>& visit,
                                   const journal::Interest* /*interest*/) const {
    ECSD_TRY(check_reachable(since));
    // A segment that starts at `since` itself may have marks of that moment before it.
    std::uint64_t index = oldest_.index;
    Sequence sequence = oldest_.sequence;
    for (const auto& segment : archive_.segments) {
        if (segment.header && segment.index > index && segment.header->sequence < since) {
            index = segment.index;
            sequence = segment.header->sequence;
        }
    }
    if (since < sequence) {
        return failure(ErrorCode::history_lost, "what came after sequence {} is {}; {}",
                       number(since), describe_loss(), describe_reach());
    }
    journal::Cursor cursor(archive_, index, sequence);
    while (true) {
        const bool is_wanted = cursor.sequence() >= since;
        const auto record = next(cursor);
        ECSD_TRY(record);
        if (!*record || (is_wanted && !visit(**record))) {
            return {};
        }
    }
}

}  // namespace ecsd::replay
