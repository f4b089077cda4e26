#include "journal/recovery.hpp"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <ranges>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "journal/files/cursor.hpp"
#include "journal/files/ownership.hpp"
#include "journal/files/snapshot.hpp"
#include "journal/recovery_progress.hpp"
#include "journal/samples/sample_cursor.hpp"

namespace ecsd::journal {
namespace {

/// A snapshot of this size takes long enough to load that the log says so first.
constexpr std::uint64_t least_announced_bytes = 256 * mebibyte;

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

    void add(const Record& record, const StoredFile& segment, Extent extent) {
        if (std::exchange(segment_index, segment.index) != segment.index) {
            records.clear();
        }
        while (!records.empty() && records.front().index <= record.synced) {
            records.pop_front();
        }
        // A compressed segment was synced before it got its name.
        if (!segment.is_compressed()) {
            records.push_back({record.index, extent.offset});
        }
        end = extent.end;
    }
};

// Two writers with one world's id would issue the same handles.
Result<void> check_role(const Archive& archive, Role role) {
    if (!archive.manifest || archive.manifest->is_replica == (role == Role::replica)) {
        return {};
    }
    if (role == Role::leader && std::ranges::count(archive.other_names, member_name) > 0) {
        return failure(ErrorCode::invalid_argument,
                       "{0} belongs to a member of a cluster, so it needs --etcd and --cluster. To "
                       "make a separate world of it, run `ecsd replay {0} --into NEW`",
                       archive.path);
    }
    if (role == Role::replica) {
        return failure(ErrorCode::invalid_argument,
                       "{} is {}, and may hold the only copy of some writes, so nothing was "
                       "changed; give --follow a new or empty directory",
                       archive.path,
                       archive.manifest->is_backup ? "a backup" : "a leader's directory");
    }
    return failure(ErrorCode::invalid_argument,
                   "{0} is a replica's directory, so it needs --follow. To make a writable world "
                   "of it, take a backup from the replica, or run `ecsd replay {0} --into NEW`",
                   archive.path);
}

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
        const auto started = environment_.steady_clock();
        auto samples = SampleCursor::including(archive_, base);
        ECSD_TRY(samples.hurry_to(Sequence{UINT64_MAX}));
        ECSD_TRY(samples.catch_up(store_));
        const auto end = replay(samples);
        ECSD_TRY(end);
        ECSD_TRY(check_no_sample_is_left(samples, store_));
        const auto replay_time = environment_.steady_clock() - started;

        const bool was_clean = archive_.manifest->sealed_index == ledger_.index;
        if (!was_clean) {
            say(log::Level::info,
                fmt::format(
                    "the last stop was not clean; replayed the journal from sequence {} to {}",
                    number(base), number(ledger_.sequence)));
        }
        // First, since the disk may be full.
        remove_leftovers(disk_, archive_);
        const bool was_trimmed = close_tail(*end, was_clean);
        auto sampled = close_samples(environment_, archive_, samples, was_clean);
        set_damaged_aside();
        auto inventory = take_inventory();
        reconcile_kept_marks();
        ledger_.drop_marks_before(inventory.oldest().sequence);
        return Recovered{*archive_.manifest,   ledger_,
                         std::move(inventory), was_trimmed || (!was_clean && ledger_.is_relaxed),
                         was_trimmed,          replay_time,
                         std::move(sampled)};
    }

private:
    void say(log::Level level, std::string_view text) const { environment_.log.write(level, text); }

    /// The segment that has this record, if it has a header.
    const StoredFile* segment_with(std::uint64_t index) const {
        const auto after =
            std::ranges::lower_bound(archive_.segments, index, {}, &StoredFile::index);
        return after != archive_.segments.begin() && after[-1].header ? &after[-1] : nullptr;
    }

    /// Newest first.
    std::vector<const StoredFile*> bases() const {
        std::vector<const StoredFile*> files;
        for (const auto& checkpoint : std::views::reverse(archive_.checkpoints)) {
            const auto* segment = segment_with(checkpoint.index);
            if (segment != nullptr &&
                (archive_.snapshots.empty() || segment->index >= archive_.snapshots.back().index)) {
                files.push_back(&checkpoint);
            }
        }
        for (const auto& snapshot : std::views::reverse(archive_.snapshots)) {
            files.push_back(&snapshot);
        }
        return files;
    }

    Result<void> load_base() {
        std::optional<Error> first_error;
        for (const auto* base : bases()) {
            const StoredFile& snapshot = *base;
            if (const auto bytes = snapshot.file->size(); bytes >= least_announced_bytes) {
                say(log::Level::info,
                    fmt::format("recovering: loading {} ({})", snapshot.path, byte_size(bytes)));
            }
            auto ledger = load_snapshot(snapshot, store_);
            if (ledger) {
                if (snapshot.name.starts_with(checkpoint_prefix)) {
                    checkpoint_ = entry_for(*ledger, snapshot.file->size());
                }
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
            return failure(
                ErrorCode::damaged, "{}, and the journal does not reach back to the start{}",
                first_error ? first_error->message : archive_.path + " has no snapshot",
                archive_.segments.empty() ? ": " + numbered_name(segment_prefix, 0) + " is missing"
                                          : "");
        }
        store_.reset();
        return {};
    }

    // A checkpoint's segment is read from its start, since it may be the one that has the tail.
    Result<Cursor::End> replay(SampleCursor& samples) {
        const auto* first = checkpoint_ ? segment_with(ledger_.index) : nullptr;
        auto cursor = first != nullptr ? Cursor(archive_, first->index, first->header->sequence)
                                       : Cursor(archive_, ledger_.index, ledger_.sequence);
        RecoveryProgress progress(environment_, archive_, ledger_);
        while (true) {
            const auto record = cursor.next();
            ECSD_TRY(record);
            if (!*record) {
                return cursor.end();
            }
            if ((*record)->index > ledger_.index) {
                ECSD_TRY(apply(**record, cursor, store_, ledger_));
                ECSD_TRY(samples.catch_up(store_));
                progress.report(ledger_);
            }
            tail_.add(**record, *cursor.segment(), cursor.extent());
        }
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
            throw DiskError(ENOENT, "open", disk_.path(name));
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
        try {
            copy_bytes(*segment.file, end.offset, end.remains_end, *copy, 0);
        } catch (const DiskError& error) {
            if (!error.is_full()) {
                throw;
            }
            // Nobody was told that these bytes were safe. The name alone is what later starts need.
            copy->truncate(0);
            say(log::Level::warn, fmt::format("the disk is full, so {} stays empty", name));
        }
        copy->sync();
        disk_.sync();
    }

    void set_damaged_aside() {
        for (const auto& old : archive_.checkpoints) {
            if (!checkpoint_ || old.index != checkpoint_->index) {
                disk_.remove(old.name);
                std::erase(damaged_, old.name);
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
            const auto ledger = read_snapshot_ledger(snapshot);
            if (!ledger) {
                say(log::Level::warn, ledger.error().message);
            } else if (auto mark = kept_mark(snapshot, *ledger); !has_been_dropped(mark)) {
                kept.push_back(std::move(mark));
            } else {
                const auto name =
                    fmt::format("{}{}-{}", cut_prefix, environment_.random().low, snapshot.name);
                say(log::Level::warn,
                    fmt::format("the leader no longer has the mark of {}, which is now {}",
                                snapshot.path, name));
                disk_.rename(snapshot.name, name);
            }
        }
        ledger_.keep_only(kept);
    }

    // A copy goes by its leader's records. It may have crashed before it removed the file, or have
    // been seeded past the record that dropped the mark.
    bool has_been_dropped(const MarkInfo& mark) const {
        const MarkInfo* recorded = ledger_.find_mark(mark.label);
        return archive_.manifest->is_replica &&
               (recorded == nullptr || recorded->sequence != mark.sequence);
    }

    Inventory take_inventory() const {
        Inventory inventory{.checkpoint = checkpoint_, .starts_empty = archive_.starts_empty()};
        for (const auto& segment : archive_.segments) {
            inventory.segments.push_back(
                {segment.index, segment.file->size(),
                 segment.is_compressed() ? Inventory::Form::lasting : Inventory::Form::as_written});
        }
        for (const auto& snapshot : archive_.snapshots) {
            if (const auto ledger = read_snapshot_ledger(snapshot)) {
                inventory.snapshots.push_back(entry_for(*ledger, snapshot.file->size()));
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
    /// If that is what was loaded.
    std::optional<Inventory::Snapshot> checkpoint_;
    Tail tail_;
    std::vector<std::string> damaged_;
};

}  // namespace

Result<Recovered> recover(const Environment& environment, commands::Store& store, Role role) {
    return catching_disk_errors([&]() -> Result<Recovered> {
        auto archive = Archive::open(environment.disk);
        ECSD_TRY(archive);
        if (role == Role::replica || holds_world(environment.disk, *archive)) {
            ECSD_TRY(check_role(*archive, role));
            return Recovery(environment, store, std::move(*archive)).run();
        }
        ECSD_TRY(check_vacant(environment.disk));
        const Manifest manifest{.lineage = environment.random(),
                                .world = environment.random(),
                                .created = environment.wall_clock()};
        manifest.write(environment.disk);
        store.reset();
        return Recovered{.manifest = manifest, .inventory = {.starts_empty = true}};
    });
}

}  // namespace ecsd::journal
