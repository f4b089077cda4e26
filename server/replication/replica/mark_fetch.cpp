#include "replication/replica/mark_fetch.hpp"

#include <new>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/snapshot.hpp"

namespace ecsd::replication {

void MarkFetch::go_on(journal::Journal& journal) {
    // A snapshot that was ahead of its journal would pass for a sign of lost records.
    if (job_ || !lacking_ || lacking_->marks.empty() || journal.synced().index < lacking_->index) {
        return;
    }
    for (auto& marks = lacking_->marks; !marks.empty(); marks.pop_back()) {
        const auto& mark = marks.back();
        if (journal.marks().is_keeping(mark.label)) {
            continue;
        }
        const auto is_here = journal::catching_disk_errors([&] {
            return Result<bool>{
                environment_.disk.size_of(journal::kept_name(mark.label)).has_value()};
        });
        if (!is_here || !*is_here) {
            job_ = std::make_shared<Job>(Job{mark, journal.manifest().lineage});
            awaits_piece_ = std::make_shared<bool>();
            ask();
            return;
        }
        journal.marks().adopt(mark);
    }
}

void MarkFetch::ask() {
    wish_ = {wish_.number + 1, job_->mark.label, job_->offset};
    *awaits_piece_ = true;
}

void MarkFetch::take(KeptPiece piece, journal::Marks& marks) {
    if (!job_ || piece.wish != wish_.number || !std::exchange(*awaits_piece_, false)) {
        return;
    }
    const auto file_bytes = piece.file_bytes;
    environment_.scheduler.post(
        journal::Scheduler::Lane::chores,
        [job = job_, piece = std::move(piece), &disk = environment_.disk]() -> Result<void> {
            try {
                return journal::catching_disk_errors([&] { return job->write(disk, piece); });
            } catch (const std::bad_alloc&) {
                return failure(ErrorCode::limit_exceeded, "there is no memory to check it");
            }
        },
        [this, &marks, file_bytes,
         weak = std::weak_ptr(awaits_piece_)](const Result<void>& written) {
            if (weak.expired()) {
                return;
            }
            if (!written) {
                finish(written, marks);
            } else if (job_->offset < file_bytes) {
                ask();
                wake_();
            } else {
                marks.install_fetched(job_->mark.label,
                                      [this, &marks, weak](const Result<void>& renamed) {
                                          if (!weak.expired()) {
                                              finish(renamed, marks);
                                          }
                                      });
            }
        });
}

void MarkFetch::finish(const Result<void>& outcome, journal::Marks& marks) {
    const journal::MarkInfo mark = job_->mark;
    if (outcome) {
        marks.adopt(mark);
    } else {
        environment_.log.write(
            log::Level::warn, fmt::format("the mark {} is not kept here: {}", in_quotes(mark.label),
                                          outcome.error().message));
    }
    forget(mark.label);
    wake_();
}

void MarkFetch::copied(const Record& record) {
    const bool is_of_mark = record.kind == RecordKind::mark || record.kind == RecordKind::unmark;
    if (!is_of_mark) {
        return;
    }
    ByteReader in(record.payload);
    const auto label = journal::MarkRecord::read(in).mark.label;
    if (job_ && equal_ignoring_case(job_->mark.label, label)) {
        cancel();
    }
    if (lacking_ && record.index > lacking_->index) {
        forget(label);
    }
}

void MarkFetch::forget(const std::string& label) {
    const auto is_it = [&](const journal::MarkInfo& mark) {
        return equal_ignoring_case(mark.label, label);
    };
    std::erase_if(lacking_.value().marks, is_it);
    if (job_ && is_it(job_->mark)) {
        cancel();
    }
}

void MarkFetch::cancel() {
    awaits_piece_ = nullptr;
    if (!job_) {
        return;
    }
    environment_.scheduler.post(
        journal::Scheduler::Lane::chores,
        [job = std::exchange(job_, nullptr), &disk = environment_.disk] {
            job->file = nullptr;
            return journal::catching_disk_errors([&] {
                if (const auto name = journal::unfinished_name(journal::fetched_name);
                    disk.size_of(name)) {
                    disk.remove(name);
                }
                return Result<void>{};
            });
        },
        // The next fetch, or the next start, removes what is left.
        [](const Result<void>& /*removed*/) {});
}

Result<void> MarkFetch::Job::write(journal::Disk& disk, const KeptPiece& piece) {
    if (piece.bytes.empty()) {
        return failure(ErrorCode::damaged, "the leader cannot read its snapshot");
    }
    const auto name = journal::unfinished_name(journal::fetched_name);
    if (!file && piece.file_bytes > disk.free_bytes()) {
        return failure(ErrorCode::disk_full, "the disk has no room for its {}",
                       byte_size(piece.file_bytes));
    }
    file = file ? file : disk.create(name);
    file->write(offset, piece.bytes);
    offset += piece.bytes.size();
    // One long sync at the end would hold up those of the journal.
    constexpr std::uint64_t bytes_per_sync = 16 * mebibyte;
    if (offset >= piece.file_bytes || offset % bytes_per_sync < piece.bytes.size()) {
        file->sync();
    }
    if (offset < piece.file_bytes) {
        return {};
    }
    const auto header = journal::read_file_header(*file);
    if (!header || header->kind != journal::FileKind::snapshot || header->lineage != lineage ||
        header->sequence != mark.sequence || header->version > journal::format_version) {
        return failure(ErrorCode::damaged, "the leader's file is not a snapshot of that moment");
    }
    return journal::check_snapshot({name, disk.path(name), file, header->index, header});
}

}  // namespace ecsd::replication
