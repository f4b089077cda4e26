#include "recovery.hpp"

#include <algorithm>
#include <deque>
#include <ranges>
#include <utility>

#include "cursor.hpp"
#include "failure.hpp"
#include "snapshot.hpp"

namespace ecsd::journal {
namespace {

void copy_bytes(const File& from, std::uint64_t begin, std::uint64_t end, File& to,
                std::uint64_t to_offset) {
    std::vector<std::byte> buffer(std::min<std::uint64_t>(mebibyte, end - begin));
    for (auto at = begin; at < end; at += buffer.size()) {
        const auto piece =
            std::span{buffer}.first(std::min<std::uint64_t>(buffer.size(), end - at));
        to.write(to_offset + (at - begin), piece.first(from.read(at, piece)));
    }
}

/// The last records that were read, from the first that no other shows to have been synced.
struct Tail {
    struct Start {
        std::uint64_t index;
        std::uint64_t offset;
    };

    std::uint64_t segment_index = 0;
    std::deque<Start> records;
    std::uint64_t end = 0;

    void add(const Record& record, std::uint64_t offset) {
        if (offset == file_header_bytes) {
            segment_index = record.index - 1;
            records.clear();
        }
        while (!records.empty() && records.front().index <= record.synced) {
            records.pop_front();
        }
        records.push_back({record.index, offset});
        end = offset + stored_size(record.payload.size());
    }
};

class Recovery {
public:
    Recovery(const Environment& environment, commands::Store& store, Archive archive)
        : environment_(environment),
          disk_(environment.disk),
          store_(store),
          archive_(std::move(archive)) {}

    Result<Recovered> run() {
        ECSD_TRY(archive_.check_manifest());
        ECSD_TRY(load_base());
        const auto base = ledger_.sequence;
        Cursor cursor(archive_, ledger_.index, ledger_.sequence);
        while (true) {
            const auto record = cursor.next();
            ECSD_TRY(record);
            if (!*record) {
                break;
            }
            ECSD_TRY(apply(**record, cursor, store_, ledger_));
            tail_.add(**record, cursor.offset());
        }

        const bool was_clean = archive_.manifest->sealed_index == ledger_.index;
        if (!was_clean) {
            say(log::Level::info,
                fmt::format(
                    "the last stop was not clean; replayed the journal from sequence {} to {}",
                    number(base), number(ledger_.sequence)));
        }
        const bool was_trimmed = close_tail(cursor.end(), was_clean);
        tidy();
        auto inventory = take_inventory();
        reconcile_kept_marks();
        if (!inventory.starts_empty && !inventory.snapshots.empty()) {
            ledger_.drop_marks_before(inventory.snapshots.front().sequence);
        }
        return Recovered{*archive_.manifest, ledger_, std::move(inventory),
                         was_trimmed || (!was_clean && ledger_.is_relaxed), was_trimmed};
    }

private:
    void say(log::Level level, std::string_view text) const { environment_.log.write(level, text); }

    Result<void> load_base() {
        std::optional<Error> first_error;
        for (const auto& snapshot : std::views::reverse(archive_.snapshots)) {
            auto ledger = load_snapshot(snapshot, store_);
            if (ledger) {
                ledger_ = std::move(*ledger);
                return {};
            }
            if (ledger.error().code != ErrorCode::damaged) {
                return ledger.error();
            }
            say(log::Level::warn, ledger.error().message + "; falling back to what came before it");
            damaged_.push_back(snapshot.name);
            first_error = first_error.value_or(ledger.error());
        }
        if (!archive_.starts_empty()) {
            return failure(ErrorCode::damaged,
                           "{}, and the journal does not reach back to the start",
                           first_error ? first_error->message : archive_.path + " has no snapshot");
        }
        store_.reset();
        return {};
    }

    /// Leaves the journal ending, durably, at its last good record. True if bytes were trimmed
    /// there, now or by a recovery that crashed.
    bool close_tail(const Cursor::End& end, bool was_clean) {
        auto& segments = archive_.segments;
        const auto trimmed = numbered_name(trimmed_prefix, ledger_.index);
        const bool is_torn = end.remains_end > end.offset;
        if (is_torn) {
            keep_trimmed(segments[end.segment], end,
                         fmt::format("{}-{}", trimmed, environment_.random().low));
        }
        while (!segments.empty() && segments.back().index >= ledger_.index) {
            disk_.remove(segments.back().name);
            segments.pop_back();
        }
        if (!tail_.records.empty()) {
            sync_tail(was_clean);
        }
        return is_torn || std::ranges::any_of(archive_.other_names, [&](const auto& name) {
                   return name.starts_with(trimmed);
               });
    }

    // A killed server leaves its last writes in the cache, where they look as safe as any. After a
    // failed sync the kernel even takes them for written, so they are written again. For the same
    // reason, a file that looks trimmed is trimmed again.
    void sync_tail(bool was_clean) {
        const auto name = numbered_name(segment_prefix, tail_.segment_index);
        const auto file = disk_.open(name, Disk::Access::write);
        if (!file) {
            throw DiskError(std::make_error_code(std::errc::no_such_file_or_directory),
                            "cannot open " + disk_.path(name));
        }
        if (!was_clean) {
            const auto begin = tail_.records.front().offset;
            copy_bytes(*file, begin, tail_.end, *file, begin);
        }
        if (!was_clean || file->size() != tail_.end) {
            file->truncate(tail_.end);
        }
        file->sync();
    }

    void keep_trimmed(const StoredFile& segment, const Cursor::End& end, const std::string& name) {
        say(log::Level::warn, fmt::format("{} has a torn tail at offset {}: trimming {} bytes "
                                          "after sequence {}, which were not "
                                          "known to be synced, and keeping them in {}",
                                          segment.path, end.offset, end.remains_end - end.offset,
                                          number(ledger_.sequence), name));
        const auto copy = disk_.create(name);
        copy_bytes(*segment.file, end.offset, end.remains_end, *copy, 0);
        copy->sync();
        disk_.sync();
    }

    void tidy() {
        for (const auto& name : archive_.other_names) {
            if (name.starts_with(unfinished_prefix)) {
                disk_.remove(name);
            }
        }
        for (const auto& name : damaged_) {
            disk_.rename(name, std::string(damaged_prefix) + name);
            std::erase_if(archive_.snapshots,
                          [&](const StoredFile& file) { return file.name == name; });
        }
        disk_.sync();
    }

    void reconcile_kept_marks() {
        std::vector<MarkInfo> kept;
        for (const auto& snapshot : archive_.kept) {
            if (const auto ledger = read_snapshot_ledger(snapshot)) {
                kept.push_back(kept_mark(snapshot, *ledger));
            } else {
                say(log::Level::warn, ledger.error().message);
            }
        }
        ledger_.keep_only(kept);
    }

    Inventory take_inventory() const {
        Inventory inventory{.starts_empty = archive_.starts_empty()};
        for (const auto& segment : archive_.segments) {
            inventory.segments.push_back({segment.index, segment.file->size()});
        }
        for (const auto& snapshot : archive_.snapshots) {
            if (const auto ledger = read_snapshot_ledger(snapshot)) {
                inventory.snapshots.push_back(
                    {snapshot.index, ledger->sequence, ledger->time, snapshot.file->size()});
            } else {
                say(log::Level::warn, ledger.error().message + "; setting it aside");
                disk_.rename(snapshot.name, std::string(damaged_prefix) + snapshot.name);
            }
        }
        return inventory;
    }

    const Environment& environment_;
    Disk& disk_;
    commands::Store& store_;
    Archive archive_;
    Ledger ledger_;
    Tail tail_;
    std::vector<std::string> damaged_;
};

}  // namespace

Result<Recovered> recover(const Environment& environment, commands::Store& store) {
    return catching_disk_errors([&]() -> Result<Recovered> {
        auto archive = Archive::open(environment.disk);
        ECSD_TRY(archive);
        if (!archive->empty()) {
            return Recovery(environment, store, std::move(*archive)).run();
        }
        const Manifest manifest{.lineage = environment.random(),
                                .world = environment.random(),
                                .created = environment.wall_clock()};
        manifest.write(environment.disk);
        store.reset();
        return Recovered{.manifest = manifest, .inventory = {.starts_empty = true}};
    });
}

}  // namespace ecsd::journal
