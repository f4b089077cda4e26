#include "replication/replica/seed_fetch.hpp"

#include <cstdint>
#include <new>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/snapshot.hpp"
#include "replication/replica/directory.hpp"

namespace ecsd::replication {

SeedFetch::SeedFetch(const journal::Environment& environment, const Seed& seed,
                     std::function<void()> wake)
    : environment_(environment), wake_(std::move(wake)), job_(std::make_shared<Job>(Job{seed})) {
    post(&Job::begin);
}

Result<void> SeedFetch::add(std::span<const std::byte> piece) {
    if (piece.size() > job_->seed.bytes - job_->offset) {
        return failure(ErrorCode::malformed, "the seed is longer than the leader had said");
    }
    job_->piece.clear();
    job_->piece.raw(piece);
    post(&Job::write);
    return {};
}

Result<bool> SeedFetch::is_whole() const {
    ECSD_TRY(job_->outcome);
    return job_->offset == job_->seed.bytes;
}

void SeedFetch::post(Result<void> (Job::*step)(journal::Disk&)) {
    environment_.scheduler.post(
        journal::Scheduler::Lane::chores,
        [job = job_, step, &disk = environment_.disk]() -> Result<void> {
            try {
                return journal::catching_disk_errors([&] { return ((*job).*step)(disk); });
            } catch (const std::bad_alloc&) {
                return failure(ErrorCode::limit_exceeded, "there is no memory for the seed");
            }
        },
        [this, weak = std::weak_ptr(is_busy_)](const Result<void>& outcome) {
            if (!weak.expired()) {
                *is_busy_ = false;
                job_->outcome = outcome;
                wake_();
            }
        });
    *is_busy_ = true;
}

void SeedFetch::discard() {
    environment_.scheduler.post(
        journal::Scheduler::Lane::chores,
        [job = job_, &disk = environment_.disk] {
            job->file = nullptr;
            return journal::catching_disk_errors([&] {
                disk.remove(journal::unfinished_name(seed_name(job->seed.index)));
                return Result<void>{};
            });
        },
        // The next seed, or the next start, removes what is left.
        [](const Result<void>& /*removed*/) {});
}

Result<void> SeedFetch::Job::begin(journal::Disk& disk) {
    remove_seeds(disk);
    if (seed.bytes > disk.free_bytes()) {
        return failure(ErrorCode::disk_full, "the disk of {} has no room for a seed of {}",
                       disk.path({}), byte_size(seed.bytes));
    }
    if (seed.bytes > 0) {
        file = disk.create(journal::unfinished_name(seed_name(seed.index)));
    }
    return {};
}

Result<void> SeedFetch::Job::write(journal::Disk& disk) {
    file->write(offset, piece.bytes());
    // The next start would take such a file for someone else's, and refuse the directory.
    if (!journal::has_our_start(*file)) {
        file->truncate(0);
        return failure(ErrorCode::malformed, "the seed is not a snapshot");
    }
    offset += piece.size();
    // One long sync at the end could outlast the leader's patience.
    constexpr std::uint64_t bytes_per_sync = 64 * mebibyte;
    if (offset == seed.bytes || offset % bytes_per_sync < piece.size()) {
        file->sync();
    }
    if (offset < seed.bytes) {
        return {};
    }
    const auto name = seed_name(seed.index);
    const auto header = journal::read_file_header(*file);
    if (header && (header->kind != journal::FileKind::snapshot || header->lineage != seed.lineage ||
                   header->index != seed.index || header->version > journal::format_version)) {
        return failure(ErrorCode::malformed, "the seed is not the snapshot that the leader named");
    }
    return journal::check_snapshot({name, disk.path(name), file, seed.index, header});
}

}  // namespace ecsd::replication
