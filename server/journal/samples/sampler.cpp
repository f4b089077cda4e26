#include "journal/samples/sampler.hpp"

#include <algorithm>
#include <iterator>
#include <new>
#include <utility>

#include "base/failure.hpp"
#include "journal/files/record_reader.hpp"
#include "records/operation_codec.hpp"

namespace ecsd::journal {
namespace {

/// A file holds at least this many times its first sample, so that those stay a small part.
constexpr std::uint64_t least_file_per_first_sample = 4;

void write_all_sampled(ByteWriter& out, const world::World& world) {
    for (const Component* component : world.catalog().all()) {
        if (world.catalog().is_sampled(component->id)) {
            records::write_whole_structs(out, world, component->id, world.owners(component->id));
        }
    }
}

}  // namespace

Sampler::Sampler(const Environment& environment, const commands::Store& store, Id lineage,
                 const Ledger& ledger, Appender& appender, SampleFiles& files, Sequence last,
                 const commands::WorldClock& clock, Events events)
    : environment_(environment),
      store_(store),
      lineage_(lineage),
      ledger_(ledger),
      appender_(appender),
      files_(files),
      clock_(clock),
      events_(std::move(events)),
      last_taken_(last),
      last_written_(last) {}

void Sampler::committed() noexcept {
    if (unsampled_.awaits_start()) {
        unsampled_.start_intervals(ledger_.world_time);
    }
}

std::optional<WorldTime> Sampler::next_due() const noexcept {
    return is_failing_ ? next_attempt_ : unsampled_.next_due(store_.world().catalog());
}

void Sampler::take_due() {
    if (const auto due = next_due()) {
        if (const auto now = clock_.now(); now >= *due) {
            take(now);
        }
    }
}

void Sampler::take_all() {
    if (next_due()) {
        take(WorldTime::max());
    }
}

void Sampler::take_whole() {
    const auto& catalog = store_.world().catalog();
    wants_whole_ = std::ranges::any_of(catalog.all(), [&](const Component* component) {
        return catalog.is_sampled(component->id);
    });
    if (wants_whole_) {
        take(WorldTime::max());
    }
}

void Sampler::take(WorldTime due_by, const Record* given) {
    if (appender_.has_failed()) {
        return;
    }
    // The file of a failed attempt may have the name that the next one needs.
    if (is_failing_ && (!queue_.empty() || files_.is_busy())) {
        next_attempt_ = clock_.now() + pause_after_failure;
        return;
    }
    const bool was_idle = queue_.empty();
    try {
        add_to_queue(due_by, given);
    } catch (const DiskError& error) {
        give_up(error.error());
        return;
    } catch (const std::bad_alloc&) {
        give_up({ErrorCode::limit_exceeded, "the server is out of memory"});
        return;
    }
    if (was_idle) {
        start_writing();
    }
}

bool Sampler::needs_new_file() const {
    if (!file_) {
        return true;
    }
    const SampleFile& newest = files_.list().back();
    return newest.first != ledger_.sequence &&
           newest.bytes >= std::max(file_bytes_, least_file_per_first_sample * first_sample_bytes_);
}

bool Sampler::reopen_file() {
    auto file = environment_.disk.open(files_.newest().name(), Disk::Access::write);
    const auto header = file ? read_file_header(*file) : std::nullopt;
    if (!header) {
        return false;
    }
    RecordReader reader(file, header->salt);
    for (count_ = 0; reader.next(); ++count_) {
    }
    files_.newest().bytes = reader.offset();
    header_ = *header;
    file_ = std::move(file);
    return true;
}

void Sampler::begin_file() {
    file_ = nullptr;
    // A replica may be sent more samples of the very moment at which its newest file starts.
    const bool is_name_taken = !files_.list().empty() && files_.newest().first == ledger_.sequence;
    if (is_name_taken && reopen_file()) {
        return;
    }
    header_ = {FileKind::samples, lineage_, number(ledger_.sequence), last_taken_,
               environment_.random().low};
    count_ = 0;
    if (is_name_taken) {
        files_.newest() = {ledger_.sequence, file_header_bytes, false};
    } else {
        files_.add(ledger_.sequence);
    }
    file_ = environment_.disk.create(files_.newest().name());
}

void Sampler::add_to_queue(WorldTime due_by, const Record* given) {
    const auto& world = store_.world();
    const auto write = std::make_shared<Write>();
    // Only a file's header can say that samples are missing.
    if (given != nullptr && Sequence{given->synced} > last_taken_ &&
        Sequence{given->synced} <= ledger_.sequence) {
        last_taken_ = Sequence{given->synced};
        file_ = nullptr;
        events_.on_lost();
    }
    const bool is_first = needs_new_file();
    if (std::exchange(wants_whole_, false) || is_first) {
        write_all_sampled(write->payload, world);
        records::write_end_of_operations(write->payload);
    } else if (given != nullptr) {
        write->payload.raw(given->payload);
    } else {
        unsampled_.write(write->payload, world, due_by);
        records::write_end_of_operations(write->payload);
    }
    const auto bytes = stored_size(write->payload.size());
    if (is_first) {
        begin_file();
        first_sample_bytes_ = bytes;
    }
    write->is_whole = is_first;
    write->file = file_;
    write->header = header_;
    write->offset = files_.newest().bytes;
    write->record = {.kind = RecordKind::sample,
                     .index = count_ + 1,
                     .synced = count_,
                     .sequence = ledger_.sequence,
                     .time = given != nullptr ? given->time : environment_.wall_clock(),
                     .world_time = given != nullptr ? given->world_time : clock_.now(),
                     .payload = write->payload.bytes()};
    queue_.push_back({write, appender_.synced_index()});

    unsampled_.forget(world.catalog(), is_first ? WorldTime::max() : due_by);
    next_attempt_.reset();
    ++count_;
    files_.newest().bytes += bytes;
    unwritten_bytes_ += bytes;
    taken_bytes_ += bytes;
    last_taken_ = ledger_.sequence;
    events_.on_taken(write->record);
}

void Sampler::start_writing() {
    appender_.sync([this](const Result<void>& synced) {
        if (!synced) {
            finish(synced);
            return;
        }
        environment_.scheduler.post(
            Scheduler::Lane::commits,
            [&disk = environment_.disk, next = queue_.front().write] { return write(disk, *next); },
            [this](const Result<void>& written) { finish(written); });
    });
}

Result<void> Sampler::write(Disk& disk, const Write& write) {
    try {
        if (!disk.is_locked()) {
            return failure(ErrorCode::disk_error, "another ecsd has taken over {}", disk.path({}));
        }
        if (write.offset == file_header_bytes) {
            write.file->write(0, encode(write.header));
            write.file->sync();
            disk.sync();
        }
        ByteWriter stored;
        write_record(stored, write.record, write.header.salt);
        write.file->write(write.offset, stored.bytes());
        write.file->sync();
        if (!write.file->is_in_place() || write.file->size() < write.offset + stored.size()) {
            return failure(ErrorCode::damaged, "{} has been removed or replaced",
                           disk.path(numbered_name(samples_prefix, write.header.index)));
        }
        return {};
    } catch (const SyncError& error) {
        return Error{ErrorCode::disk_error, error.what()};
    } catch (const DiskError& error) {
        return error.error();
    } catch (const std::bad_alloc&) {
        return Error{ErrorCode::limit_exceeded, "the server is out of memory"};
    }
}

void Sampler::finish(const Result<void>& written) {
    if (!written && written.error().code == ErrorCode::disk_error) {
        appender_.fail(written.error());
        return;
    }
    std::vector<std::function<void()>> waiting;
    // What follows a sample that failed would be out of reach.
    const std::size_t ended = written ? 1 : queue_.size();
    for (std::size_t i = 0; i < ended; ++i, queue_.pop_front()) {
        const Write& write = *queue_.front().write;
        unwritten_bytes_ -= stored_size(write.payload.size());
        std::ranges::move(queue_.front().waiting, std::back_inserter(waiting));
        if (written) {
            note_written(write);
        } else {
            files_.cut_back(Sequence{write.header.index}, write.offset);
        }
    }
    if (!written) {
        last_taken_ = last_written_;
        events_.on_lost();
        give_up(written.error());
    } else if (!queue_.empty()) {
        start_writing();
    }
    if (queue_.empty() && is_failing_) {
        files_.drop_unstarted();
    }
    for (const auto& then : waiting) {
        then();
    }
    events_.on_progress();
}

void Sampler::note_written(const Write& write) {
    last_written_ = write.record.sequence;
    if (!write.is_whole) {
        return;
    }
    files_.note_started(write.record.sequence);
    if (is_failing_ && write.file == file_) {
        is_failing_ = false;
        environment_.log.write(log::Level::info, "samples are being written again");
    }
}

void Sampler::give_up(const Error& error) {
    file_ = nullptr;
    next_attempt_ = clock_.now() + pause_after_failure;
    if (queue_.empty()) {
        files_.drop_unstarted();
    }
    if (!std::exchange(is_failing_, true)) {
        environment_.log.write(log::Level::error,
                               fmt::format("a sample could not be written ({}); until one can, "
                                           "sampled values are journaled with each request",
                                           error.message));
    }
    if (error.code == ErrorCode::disk_full) {
        events_.on_full();
    }
}

void Sampler::when_written(std::function<void()> then) {
    if (queue_.empty()) {
        then();
    } else {
        queue_.back().waiting.push_back(std::move(then));
    }
}

}  // namespace ecsd::journal
