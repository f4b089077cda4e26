#include "replay/recording.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "journal/files/snapshot.hpp"
#include "journal/segments/summary.hpp"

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
    // A ledger needs only what concerns every reader, and the last record.
    const journal::Cursor::Skip skips = [&](const journal::Block& block) {
        return !block.is_last && block.end.index < last_index &&
               !journal::may_concern(block.summary, {});
    };
    while (!damage_ && last_.index < last_index) {
        const auto record = cursor.next(skips);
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

Result<std::optional<journal::Record>> Recording::next(journal::Cursor& cursor,
                                                       const journal::Cursor::Skip& skips) const {
    if (cursor.index() >= last_.index) {
        if (damage_) {
            return *damage_;
        }
        if (cursor.sequence() != end()) {
            return failure(ErrorCode::damaged,
                           "in {}, the newest snapshot leads to sequence {}, but what is older "
                           "leads to {}",
                           archive_.path, number(end()), number(cursor.sequence()));
        }
        return std::optional<journal::Record>{};
    }
    if (cursor.index() < oldest_.index) {
        return failure(ErrorCode::history_lost, "what came after sequence {} is {}; {}",
                       number(cursor.sequence()), describe_loss(), describe_reach());
    }
    auto record = cursor.next(skips);
    if (record && !*record) {
        return failure(ErrorCode::damaged,
                       "the journal in {} was cut short after sequence {} while it was being read",
                       archive_.path, number(cursor.sequence()));
    }
    return record;
}

Result<void> Recording::read_after(Sequence since,
                                   const std::function<bool(const journal::Record&)>& visit,
                                   const journal::Interest* interest) const {
    if (interest == nullptr) {
        return read_skipping(since, {}, visit);
    }
    return read_skipping(
        since,
        [&](const journal::Block& block) {
            return !journal::may_concern(block.summary, *interest);
        },
        [&](const journal::Record& record) {
            return !journal::may_concern(record, *interest) || visit(record);
        });
}

Recording::TimeSearch Recording::search_time(Sequence since, WallTime time) const {
    TimeSearch search;
    const auto note = [&](WallTime then, Sequence sequence) {
        search.ends_later = then > time;
        search.found = search.ends_later ? search.found : sequence;
        return true;
    };
    search.read = read_skipping(
        since,
        [&](const journal::Block& block) {
            const bool is_on_one_side = block.latest <= time || block.earliest > time;
            return is_on_one_side && block.start.sequence >= since &&
                   note(block.latest, block.end.sequence);
        },
        [&](const journal::Record& record) { return note(record.time, record.sequence); });
    return search;
}

Result<void> Recording::read_skipping(
    Sequence since, const journal::Cursor::Skip& skips,
    const std::function<bool(const journal::Record&)>& visit) const {
    ECSD_TRY(check_reachable(since));
    if (since < oldest_.sequence) {
        return failure(ErrorCode::history_lost, "what came after sequence {} is {}; {}",
                       number(since), describe_loss(), describe_reach());
    }
    const auto start = journal::catching_disk_errors([&] { return start_before(since); });
    ECSD_TRY(start);
    journal::Cursor cursor(archive_, start->place.index, start->place.sequence, start->offset);
    journal::Cursor::Skip skips_before_end;
    if (skips) {
        skips_before_end = [&](const journal::Block& block) {
            return block.end.index < last_.index && skips(block);
        };
    }
    while (true) {
        const auto record = next(cursor, skips_before_end);
        ECSD_TRY(record);
        if (!*record || (journal::Place::before(**record).sequence >= since && !visit(**record))) {
            return {};
        }
    }
}

// A place at `since` itself may have marks of that moment before it.
Result<journal::SegmentReader::Start> Recording::start_before(Sequence since) const {
    const journal::SegmentReader::Start oldest{{oldest_.index, oldest_.sequence}};
    for (const auto& segment : archive_.segments | std::views::reverse) {
        if (segment.header && segment.header->sequence < since) {
            const auto start = journal::SegmentReader(segment).find_start(
                [&](journal::Place place) { return place.sequence < since; });
            return start.place.index > oldest_.index ? start : oldest;
        }
    }
    return oldest;
}

}  // namespace ecsd::replay
