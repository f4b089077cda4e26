#include "journal/appender.hpp"

#include <algorithm>
#include <utility>

#include "base/failure.hpp"

namespace ecsd::journal {

Appender::Appender(const Environment& environment, const Settings& settings, Inventory& inventory,
                   const Manifest& manifest, Place end, Events events)
    : environment_(environment),
      settings_(settings),
      inventory_(inventory),
      manifest_(manifest),
      events_(std::move(events)),
      index_(end.index),
      index_to_sync_(end.index),
      synced_index_(end.index),
      sequence_(end.sequence) {}

void Appender::reserve(std::uint64_t bytes, Sequence sequence) {
    // A segment that is still empty has the name that a new one would.
    const bool is_empty = size_ == file_header_bytes;
    if (!is_empty && (wants_new_segment_ || size_ >= settings_.segment_bytes)) {
        begin_segment(bytes, sequence);
    } else if (size_ + bytes > reserved_) {
        reserved_ = reserve_in(*file_, reserved_, size_ + bytes);
    }
    wants_new_segment_ = false;
    if (gathered_.empty()) {
        gathered_.push_back({file_, size_, std::move(spare_)});
    }
    gathered_.back().bytes.reserve_more(bytes);
}

std::uint64_t Appender::reserve_in(File& file, std::uint64_t from, std::uint64_t size) const {
    try {
        grow(file, from, size + ahead_bytes_);
        return size + ahead_bytes_;
    } catch (const DiskError& error) {
        if (!error.is_full()) {
            throw;
        }
    }
    grow(file, from, size);
    return size;
}

void Appender::begin_segment(std::uint64_t bytes, Sequence sequence) {
    const FileHeader header{FileKind::packed_segment, manifest_.lineage, index_, sequence,
                            environment_.random().low};
    auto name = numbered_name(segment_prefix, index_);
    gathered_.reserve(gathered_.size() + 1);
    auto file = environment_.disk.create(name);
    try {
        const auto reserved = reserve_in(*file, 0, file_header_bytes + bytes);
        inventory_.segments.push_back({index_, file_header_bytes});
        reserved_ = reserved;
    } catch (...) {
        // Left behind, it would hide later records of the current segment. So if it cannot be
        // removed, that segment takes no more.
        wants_new_segment_ = true;
        environment_.disk.remove(name);
        throw;
    }
    seal_group();
    groups_.start_afresh();
    gathered_.push_back({file, file_header_bytes, std::move(spare_), header, file_, size_});
    file_ = std::move(file);
    segment_name_ = std::move(name);
    is_segment_in_manifest_ = false;
    salt_ = header.salt;
    size_ = file_header_bytes;
}

void Appender::append(Record& record) noexcept {
    invariant(size_ + room_for(record.payload.size()) <= reserved_ && !gathered_.empty(),
              "a record's room is reserved");
    record.index = ++index_;
    record.synced = synced_index_;
    sequence_ = record.sequence;
    ByteWriter& out = gathered_.back().bytes;
    const auto before = out.size();
    groups_.add(record, out, salt_);
    const auto bytes = out.size() - before;
    size_ += bytes;
    appended_bytes_ += bytes;
    inventory_.segments.back().bytes = size_;
}

void Appender::seal_group() noexcept {
    if (!gathered_.empty()) {
        groups_.seal(gathered_.back().bytes);
    }
}

void Appender::sync(std::function<void(const Result<void>&)> then) {
    seal_group();
    want_synced();
    if (then && synced_index_ == index_) {
        then({});
    } else if (then && is_stuck()) {
        then(why_stuck_);
    } else if (then) {
        waiters_.push_back({index_, std::move(then)});
    }
    flush();
}

void Appender::flush() {
    if (is_writing_ || has_failed_ || is_stuck()) {
        return;
    }
    const bool syncs =
        synced_index_ < index_ &&
        (settings_.sync == SyncMode::always || synced_index_ < index_to_sync_ ||
         unsynced_bytes() >= settings_.max_unsynced_bytes / 2 || !is_segment_in_manifest_);
    if (gathered_.empty() && !syncs) {
        return;
    }
    seal_group();
    std::shared_ptr<Batch> batch;
    try {
        batch = next_batch(syncs);
        batch->pieces.swap(gathered_);
        post(batch);
        is_segment_in_manifest_ = is_segment_in_manifest_ || (syncs && size_ > file_header_bytes);
    } catch (const std::bad_alloc&) {
        // The next flush tries again.
        if (batch) {
            batch->pieces.swap(gathered_);
        }
    }
}

std::shared_ptr<Appender::Batch> Appender::next_batch(bool syncs) const {
    auto batch = std::make_shared<Batch>(Batch{.to_sync = syncs ? file_ : nullptr,
                                               .last_index = index_,
                                               .last_sequence = sequence_,
                                               .appended_bytes = appended_bytes_,
                                               .essentials = inventory_.essentials(),
                                               .newest = file_,
                                               .newest_name = segment_name_});
    if (syncs && !is_segment_in_manifest_) {
        batch->manifest = manifest_;
        batch->manifest->synced_index = index_;
    }
    // A write would hide that the segment had been cut short, were it not for its reserved room.
    if (!batch->essentials.empty() && batch->essentials.back().name == segment_name_) {
        batch->essentials.back().bytes = reserved_;
    }
    batch->essentials.push_back({manifest_name, file_header_bytes});
    return batch;
}

void Appender::post(const std::shared_ptr<Batch>& batch) {
    environment_.scheduler.post(
        Scheduler::Lane::commits,
        [&disk = environment_.disk, batch] { return write(disk, *batch); },
        [this, batch](const Result<void>& written) { finish(batch, written); });
    is_writing_ = true;
}

void Appender::retry() {
    if (is_stuck() && !has_failed_) {
        post(stuck_);
        stuck_ = nullptr;
    }
}

// Recovery relies on this order: see `Cursor`. After `disk_full` it can all be done again.
Result<void> Appender::write(Disk& disk, Batch& batch) {
    const auto check_lock = [&]() -> Result<void> {
        if (disk.is_locked()) {
            return {};
        }
        return failure(ErrorCode::disk_error, "another ecsd has taken over {}", disk.path({}));
    };
    try {
        ECSD_TRY(check_lock());
        for (const Piece& piece : batch.pieces) {
            if (piece.previous) {
                piece.previous->truncate(piece.previous_size);
                piece.previous->sync();
            }
            if (piece.header) {
                piece.file->write(0, encode(*piece.header));
                piece.file->sync();
                disk.sync();
            }
            piece.file->write(piece.offset, piece.bytes.bytes());
        }
        if (batch.to_sync) {
            batch.to_sync->sync();
        }
        find_lost(disk, batch);
        ECSD_TRY(check_lock());
        if (batch.manifest &&
            std::ranges::count(batch.lost, manifest_name, &Inventory::Entry::name) == 0) {
            batch.manifest->write(disk);
        }
        return {};
    } catch (const SyncError& error) {
        return Error{ErrorCode::disk_error, error.what()};
    } catch (const DiskError& error) {
        return Error{error.lacks_space() ? ErrorCode::disk_full : ErrorCode::disk_error,
                     error.what()};
    }
}

// Writes and syncs to a file that has been removed succeed.
void Appender::find_lost(const Disk& disk, Batch& batch) {
    batch.lost.clear();
    for (const auto& [name, bytes] : batch.essentials) {
        const auto size = disk.size_of(name);
        if (name == batch.newest_name && (size < bytes || !batch.newest->is_in_place())) {
            batch.lost.push_back({name, 0});
        } else if (size < bytes) {
            batch.lost.push_back({name, size.value_or(0)});
        }
    }
}

// Meanwhile a segment may have been compressed. Or a snapshot may have been published, and pruning
// may then have taken what it replaced.
void Appender::report_lost(const Batch& batch) const {
    for (const auto& lost : batch.lost) {
        const auto lacks = [&](const Inventory::Entry& needed) {
            return needed.name == lost.name && needed.bytes > lost.bytes;
        };
        if (lost.name == manifest_name || std::ranges::any_of(inventory_.essentials(), lacks)) {
            events_.on_lost(lost.name);
            return;
        }
    }
}

void Appender::finish(const std::shared_ptr<Batch>& batch, const Result<void>& written) {
    is_writing_ = false;
    if (written) {
        report_lost(*batch);
    } else if (written.error().code == ErrorCode::disk_full) {
        stick(batch, written.error());
        return;
    } else {
        fail(written.error());
    }
    if (has_failed_) {
        return;
    }
    written_index_ = batch->last_index;
    written_bytes_ = batch->appended_bytes;
    if (!batch->pieces.empty()) {
        spare_ = std::move(batch->pieces.back().bytes);
        spare_.clear();
    }
    if (batch->to_sync) {
        synced_index_ = batch->last_index;
        synced_sequence_ = batch->last_sequence;
        synced_bytes_ = batch->appended_bytes;
        events_.on_synced();
    }
    while (!waiters_.empty() && waiters_.front().index <= synced_index_) {
        const auto then = std::move(waiters_.front().then);
        waiters_.pop_front();
        then({});
    }
    flush();
}

// Those who still wait may hold the very room that the batch needs.
void Appender::stick(const std::shared_ptr<Batch>& batch, const Error& error) {
    stuck_ = batch;
    why_stuck_ = error;
    events_.on_stuck();
    if (is_stuck()) {
        for (const Waiter& waiter : std::exchange(waiters_, {})) {
            waiter.then(error);
        }
    }
}

void Appender::fail(const Error& error) {
    if (!std::exchange(has_failed_, true)) {
        environment_.on_failure(error);
    }
}

void Appender::close() {
    invariant(synced_index_ == index_ && !is_writing_, "the journal is synced before it is closed");
    const auto last = next_batch(false);
    find_lost(environment_.disk, *last);
    report_lost(*last);
    if (file_ && !has_failed_) {
        file_->truncate(size_);
        file_->sync();
        reserved_ = size_;
    }
}

}  // namespace ecsd::journal
