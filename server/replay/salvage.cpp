#include "replay/salvage.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "journal/files/cursor.hpp"
#include "journal/files/snapshot.hpp"
#include "journal/samples/sample_cursor.hpp"
#include "replay/segment_scan.hpp"

namespace ecsd::replay {
namespace {

using journal::StoredFile;

/// Added to the highest ceiling that was found, since damage can hide later ones. It covers a slot
/// that was reused half a million times in what cannot be read.
constexpr std::uint32_t generation_margin = 1U << 20U;

class Salvager {
public:
    Salvager(const journal::Archive& archive, commands::Store& store)
        : archive_(archive),
          store_(store),
          snapshots_(archive.all_snapshots()),
          newest_index_(archive.synced_index()) {
        std::ranges::reverse(snapshots_);
    }

    Result<Salvage> run() && {
        if (const auto manifest = archive_.check_manifest(); !manifest) {
            if (manifest.error().code != ErrorCode::damaged) {
                return manifest.error();
            }
            result_.damage.push_back(manifest.error().message);
        }
        ECSD_TRY(read_headers());
        ECSD_TRY(load_base());
        samples_ = journal::SampleCursor::including(archive_, ledger_.sequence);
        apply_samples();
        for (auto i = segment_after(archive_, ledger_.index); i < archive_.segments.size(); ++i) {
            read_segment(archive_.segments[i]);
        }
        end_samples();
        if (ledger_.index < newest_index_ && !has_stopped_) {
            stop(fmt::format("records that had been synced are missing from {} after sequence {}",
                             archive_.path, number(ledger_.sequence)));
        }
        result_.is_end_known = archive_.manifest && last_intact_index_ == newest_index_ &&
                               archive_.manifest->sealed_index == newest_index_ && !ends_in_gap_;
        raise_floor();
        result_.ledger = std::move(ledger_);
        return std::move(result_);
    }

private:
    void note_moment(std::uint64_t index, Sequence sequence) {
        last_intact_index_ = std::max(last_intact_index_, index);
        newest_index_ = std::max(newest_index_, index);
        result_.newest = std::max(result_.newest, sequence);
    }

    // With no manifest, nothing else has checked that the files belong together.
    Result<void> read_headers() {
        const StoredFile* first = nullptr;
        for (const auto* files :
             {&archive_.segments, &archive_.snapshots, &archive_.kept, &archive_.checkpoints}) {
            for (const auto& file : *files) {
                if (!file.header) {
                    continue;
                }
                first = first != nullptr ? first : &file;
                if (file.header->lineage != first->header->lineage) {
                    return failure(ErrorCode::damaged,
                                   "{} and {} belong to different worlds; move one out of {}",
                                   first->path, file.path, archive_.path);
                }
                note_moment(file.index, file.header->sequence);
            }
        }
        return {};
    }

    Result<void> load_base() {
        for (const auto* file : snapshots_) {
            auto loaded = journal::load_snapshot(*file, store_);
            if (loaded) {
                ledger_ = std::move(*loaded);
                result_.snapshot = file->name;
                result_.start = ledger_.sequence;
                return {};
            }
            result_.damage.push_back(loaded.error().message);
            if (const auto ledger = journal::read_snapshot_ledger(*file)) {
                ceiling_ = std::max(ceiling_, ledger->generation_ceiling);
            }
        }
        if (!archive_.starts_empty()) {
            return failure(ErrorCode::damaged,
                           "nothing can be salvaged: {} has no good snapshot, and its journal does "
                           "not reach back to the start",
                           archive_.path);
        }
        store_.reset();
        ledger_.time = archive_.manifest ? archive_.manifest->created : WallTime{};
        return {};
    }

    void read_segment(const StoredFile& segment) {
        bool is_blank = true;
        const auto on_record = [&](const journal::Record& record, std::uint64_t offset) {
            is_blank = ends_in_gap_ = false;
            note_moment(record.index, record.sequence);
            if (record.index > ledger_.index) {
                take(record, segment, offset);
            }
            return true;
        };
        const auto on_gap = [&](Gap gap) {
            is_blank = false;
            ends_in_gap_ = true;
            result_.damage.push_back(
                fmt::format("{} is damaged at offset {}: {} bytes fail their checksum",
                            segment.path, gap.offset, gap.end - gap.offset));
            return true;
        };
        scan_segment(segment, {on_record, on_gap});
        if (!segment.header && !is_blank) {
            result_.damage.push_back(fmt::format(
                "{} is damaged at offset 0: its header fails its checksum", segment.path));
        }
    }

    void take(const journal::Record& record, const StoredFile& segment, std::uint64_t offset) {
        if (!has_stopped_ && record.index != ledger_.index + 1) {
            stop(fmt::format(
                "the journal has a gap after sequence {}, and goes on in {} at offset {}",
                number(ledger_.sequence), segment.path, offset));
        }
        if (!has_stopped_) {
            const auto applied = journal::apply(record, store_, ledger_);
            if (applied) {
                apply_samples();
                return;
            }
            stop(fmt::format("{} is damaged at offset {}: {}", segment.path, offset,
                             applied.error().message));
        }
        if (record.kind == journal::RecordKind::change) {
            ++result_.stranded_changes;
        } else if (journal::Ledger lost; lost.note(record)) {
            ceiling_ = std::max({ceiling_, lost.generation_ceiling, lost.generation_floor});
            if (!lost.marks.empty() && lost.marks.front().sequence > ledger_.sequence) {
                result_.lost_marks.push_back(lost.marks.front().label);
            }
        }
    }

    // No other value depends on a sample, so the world is worth saving without them.
    void apply_samples() {
        if (const auto applied = samples_ ? samples_->catch_up(store_) : Result<void>{}; !applied) {
            result_.damage.push_back(applied.error().message);
            end_samples();
        }
    }

    void end_samples() {
        if (const auto samples = std::exchange(samples_, std::nullopt)) {
            result_.damage.insert(result_.damage.end(), samples->damage().begin(),
                                  samples->damage().end());
        }
    }

    void stop(std::string why) {
        has_stopped_ = true;
        result_.damage.push_back(std::move(why));
    }

    void raise_floor() {
        auto floor = std::max({ceiling_, ledger_.generation_ceiling, ledger_.generation_floor});
        if (has_stopped_ || !result_.is_end_known) {
            floor += std::min(generation_margin, (UINT32_MAX - floor) / 2);
        }
        ledger_.generation_floor = ledger_.generation_ceiling = floor;
    }

    const journal::Archive& archive_;
    commands::Store& store_;
    /// Newest first.
    std::vector<const StoredFile*> snapshots_;

    journal::Ledger ledger_;
    /// Nothing once one could not be applied.
    std::optional<journal::SampleCursor> samples_;
    bool has_stopped_ = false;
    bool ends_in_gap_ = false;
    /// The last record that is known to have existed, and the last whose sequence number is known.
    std::uint64_t newest_index_;
    std::uint64_t last_intact_index_ = 0;
    /// The highest beyond `ledger_`.
    std::uint32_t ceiling_ = 0;
    Salvage result_;
};

}  // namespace

Result<Salvage> salvage(const journal::Archive& archive, commands::Store& store) {
    return journal::catching_disk_errors([&] { return Salvager(archive, store).run(); });
}

}  // namespace ecsd::replay
