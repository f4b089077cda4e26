#include "appender.hpp"

#include <utility>

#include "failure.hpp"

namespace ecsd::journal {

Appender::Appender(const Environment& environment, const Settings& settings, Inventory& inventory,
                   Id lineage, std::uint64_t index, std::function<void()> on_synced)
    : environment_(environment),
      settings_(settings),
      inventory_(inventory),
      lineage_(lineage),
      on_synced_(std::move(on_synced)),
      index_(index),
      index_to_sync_(index),
      synced_index_(index) {}

Result<void> Appender::reserve(std::uint64_t bytes, Sequence sequence) {
    if (has_failed_) {
        return failure(ErrorCode::disk_error, "the journal has failed, and the server is stopping");
    }
    return catching_disk_errors([&] {
        // A segment that is still empty has the name that a new one would.
        const bool is_empty = size_ == file_header_bytes;
        if (!is_empty && (wants_new_segment_ || size_ >= settings_.segment_bytes)) {
            begin_segment(bytes, sequence);
        } else if (size_ + bytes > reserved_) {
            reserved_ = reserve_in(*file_, size_ + bytes);
        }
        wants_new_segment_ = false;
        if (gathered_.empty()) {
            gathered_.push_back({file_, size_, std::move(spare_)});
        }
        gathered_.back().bytes.reserve_more(bytes);
        return Result<void>{};
    });
}

std::uint64_t Appender::reserve_in(File& file, std::uint64_t size) const {
    try {
        file.reserve(size + settings_.reserve_bytes);
        return size + settings_.reserve_bytes;
    } catch (const DiskError& error) {
        if (!error.is_full()) {
            throw;
        }
    }
    file.reserve(size);
    return size;
}

void Appender::begin_segment(std::uint64_t bytes, Sequence sequence) {
    const FileHeader header{FileKind::segment, lineage_, index_, sequence,
                            environment_.random().low};
    const auto name = numbered_name(segment_prefix, index_);
    gathered_.reserve(gathered_.size() + 1);
    auto file = environment_.disk.create(name);
    try {
        const auto reserved = reserve_in(*file, file_header_bytes + bytes);
        inventory_.segments.push_back({index_, file_header_bytes});
        reserved_ = reserved;
    } catch (...) {
        // Left behind, it would hide later records of the current segment. So if it cannot be
        // removed, that segment takes no more.
        wants_new_segment_ = true;
        environment_.disk.remove(name);
        throw;
    }
    gathered_.push_back({file, file_header_bytes, std::move(spare_), header, file_, size_});
    file_ = std::move(file);
    salt_ = header.salt;
    size_ = file_header_bytes;
}

void Appender::append(Record& record) noexcept {
    const auto bytes = stored_size(record.payload.size());
    invariant(size_ + bytes <= reserved_ && !gathered_.empty(), "a record's room is reserved");
    record.index = ++index_;
    record.synced = synced_index_;
    write_record(gathered_.back().bytes, record, salt_);
    size_ += bytes;
    appended_bytes_ += bytes;
    inventory_.segments.back().bytes = size_;
}

void Appender::sync(std::function<void()> then) {
    want_synced();
    if (then && synced_index_ == index_) {
        then();
    } else if (then) {
        waiters_.push_back({index_, std::move(then)});
    }
    flush();
}

void Appender::flush() {
    const bool syncs = synced_index_ < index_ &&
                       (settings_.sync == SyncMode::always || synced_index_ < index_to_sync_ ||
                        unsynced_bytes() >= settings_.max_unsynced_bytes / 2);
    if (is_writing_ || has_failed_ || (gathered_.empty() && !syncs)) {
        return;
    }
    const auto batch =
        std::make_shared<Batch>(Batch{{}, syncs ? file_ : nullptr, index_, appended_bytes_});
    batch->pieces.swap(gathered_);
    is_writing_ = true;
    try {
        environment_.scheduler.post(
            Scheduler::Lane::commits,
            [&disk = environment_.disk, batch] {
                return catching_disk_errors([&] {
                    write(disk, *batch);
                    return Result<void>{};
                });
            },
            [this, batch](const Result<void>& written) { finish(*batch, written); });
    } catch (const std::bad_alloc&) {
        // The next flush tries again.
        batch->pieces.swap(gathered_);
        is_writing_ = false;
    }
}

// Recovery relies on this order: see `Cursor`.
void Appender::write(Disk& disk, const Batch& batch) {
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
}

void Appender::finish(Batch& batch, const Result<void>& written) {
    is_writing_ = false;
    if (!written) {
        fail(written.error());
    }
    if (has_failed_) {
        return;
    }
    if (!batch.pieces.empty()) {
        spare_ = std::move(batch.pieces.back().bytes);
        spare_.clear();
    }
    if (batch.to_sync) {
        synced_index_ = batch.last_index;
        synced_bytes_ = batch.appended_bytes;
        on_synced_();
    }
    while (!waiters_.empty() && waiters_.front().index <= synced_index_) {
        const auto then = std::move(waiters_.front().then);
        waiters_.pop_front();
        then();
    }
    flush();
}

void Appender::fail(const Error& error) {
    if (!std::exchange(has_failed_, true)) {
        environment_.on_failure(error);
    }
}

void Appender::close() {
    invariant(synced_index_ == index_ && !is_writing_, "the journal is synced before it is closed");
    if (file_) {
        file_->truncate(size_);
        file_->sync();
        reserved_ = size_;
    }
}

}  // namespace ecsd::journal
