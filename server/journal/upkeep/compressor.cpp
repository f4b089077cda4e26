#include "journal/upkeep/compressor.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "journal/segments/compression.hpp"

namespace ecsd::journal {

/// One thread at a time has it, but any may cancel it.
struct Compressor::Job {
    std::uint64_t index = 0;
    std::uint64_t last_index = 0;
    std::uint64_t original_bytes = 0;
    std::string name;
    std::atomic<bool> is_cancelled = false;

    /// Set once the copy is whole.
    std::optional<std::uint64_t> compressed_bytes;
    bool is_replaced = false;

    Result<void> write_copy(Disk& disk) {
        StoredFile segment{name, disk.path(name), disk.open(name, Disk::Access::read), index};
        if (!segment.file) {
            return failure(ErrorCode::damaged, "{} is missing", segment.path);
        }
        if (is_cancelled || !disk.is_locked()) {
            return {};
        }
        segment.header = read_file_header(*segment.file);
        const auto copy = disk.create(unfinished_name(name));
        const auto is_whole =
            compress_segment(segment, last_index, copy, [this] { return is_cancelled.load(); });
        ECSD_TRY(is_whole);
        if (*is_whole) {
            compressed_bytes = copy->size();
        }
        return {};
    }

    // A failed sync here has lost nothing but the copy.
    Result<void> write_copy_or_nothing(Disk& disk) {
        Result<void> written;
        try {
            written = catching_disk_errors([&] { return write_copy(disk); });
        } catch (const std::bad_alloc&) {
            written = failure(ErrorCode::limit_exceeded, "there is no memory to compress {}", name);
        }
        const auto removed = catching_disk_errors([&] {
            if (!compressed_bytes && disk.is_locked()) {
                disk.remove(unfinished_name(name));
            }
            return Result<void>{};
        });
        return written ? removed : written;
    }

    // A segment that has been pruned must not come back.
    void give_name(Disk& disk) {
        if (!disk.is_locked()) {
            return;
        }
        try {
            if (disk.size_of(name)) {
                disk.rename(unfinished_name(name), name);
                is_replaced = true;
            }
        } catch (const DiskError&) {
            disk.remove(unfinished_name(name));
            throw;
        }
        is_replaced ? disk.sync() : disk.remove(unfinished_name(name));
    }
};

Compressor::Compressor(const Environment& environment, const Settings& settings,
                       Inventory& inventory, Appender& appender, Pruner& pruner,
                       std::function<void()> on_done)
    : environment_(environment),
      settings_(settings),
      inventory_(inventory),
      appender_(appender),
      pruner_(pruner),
      on_done_(std::move(on_done)) {}

// The newest comes first: if compression falls behind, the oldest are the next to be pruned.
void Compressor::look(std::uint64_t room) {
    if (job_ && segment_of_job() == nullptr) {
        cancel();
    }
    if (job_ || environment_.steady_clock() < paused_until_) {
        return;
    }
    const auto& segments = inventory_.segments;
    for (auto next = segments.size(); next-- > 1;) {
        const auto& segment = segments[next - 1];
        // It has been cut to its size and synced before any record of the next one is.
        const bool is_closed = appender_.synced_index() > segments[next].index;
        if (is_closed && segment.form == Inventory::Form::as_written &&
            segment.bytes >= settings_.least_compressed_bytes &&
            segment.bytes <= std::min(room, max_compressible_bytes)) {
            start(segment, segments[next].index);
            return;
        }
    }
}

void Compressor::cancel() noexcept {
    if (job_) {
        job_->is_cancelled = true;
    }
}

Inventory::Segment* Compressor::segment_of_job() {
    const auto found =
        std::ranges::find(inventory_.segments, job_->index, &Inventory::Segment::index);
    return found != inventory_.segments.end() ? &*found : nullptr;
}

void Compressor::start(const Inventory::Segment& segment, std::uint64_t last_index) {
    auto job = std::make_shared<Job>();
    job->index = segment.index;
    job->last_index = last_index;
    job->original_bytes = segment.bytes;
    job->name = numbered_name(segment_prefix, segment.index);
    environment_.scheduler.post(
        Scheduler::Lane::compression,
        [job, &disk = environment_.disk] { return job->write_copy_or_nothing(disk); },
        [this](const Result<void>& written) {
            job_->compressed_bytes ? replace() : finish(written);
        });
    job_ = std::move(job);
}

void Compressor::replace() {
    if (auto* const segment = segment_of_job()) {
        segment->form = Inventory::Form::being_replaced;
        segment->bytes = std::min(segment->bytes, *job_->compressed_bytes);
    }
    pruner_.between_removals([job = job_](Disk& disk) { job->give_name(disk); },
                             [this](const Result<void>& renamed) { finish(renamed); });
}

void Compressor::finish(const Result<void>& result) {
    auto* const segment = segment_of_job();
    const auto job = std::exchange(job_, nullptr);
    const bool is_damaged = !result && result.error().code == ErrorCode::damaged;
    if (segment != nullptr && job->is_replaced) {
        segment->form = Inventory::Form::lasting;
        segment->bytes = *job->compressed_bytes;
        segment->saved_bytes = job->original_bytes - std::min(job->original_bytes, segment->bytes);
        environment_.log.write(
            log::Level::debug,
            fmt::format("compressed {} from {} to {}", job->name, byte_size(job->original_bytes),
                        byte_size(segment->bytes)));
    } else if (segment != nullptr) {
        segment->form = is_damaged ? Inventory::Form::lasting : Inventory::Form::as_written;
        segment->bytes = job->original_bytes;
        if (!is_damaged) {
            paused_until_ = environment_.steady_clock() + pause_after_failure;
        }
        if (!result) {
            environment_.log.write(
                log::Level::warn,
                result.error().message +
                    (is_damaged ? ", so it is not compressed; `ecsd replay --verify` says more"
                                : "; compression will be tried again"));
        }
    }
    on_done_();
}

}  // namespace ecsd::journal
