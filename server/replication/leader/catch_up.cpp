#include "replication/leader/catch_up.hpp"

#include <algorithm>
#include <new>
#include <ranges>
#include <utility>
#include <vector>

#include "base/failure.hpp"
#include "journal/files/snapshot.hpp"
#include "journal/segments/segment_reader.hpp"

namespace ecsd::replication {
namespace {

using journal::Archive;
using journal::StoredFile;

/// Drops the files before the one in which `index` falls.
void drop_earlier(std::vector<StoredFile>& files, std::uint64_t index) {
    const auto later = std::ranges::upper_bound(files, index, {}, &StoredFile::index);
    files.erase(files.begin(), later == files.begin() ? later : later - 1);
}

std::uint64_t journal_bytes_after(const Archive& archive, std::uint64_t index) {
    std::uint64_t bytes = 0;
    for (const StoredFile& segment : archive.segments) {
        bytes += segment.index >= index ? segment.file->size() : 0;
    }
    return bytes;
}

const StoredFile* newest_good_snapshot(const Archive& archive, std::uint64_t least_index) {
    for (const StoredFile& snapshot : std::views::reverse(archive.snapshots)) {
        if (snapshot.index >= least_index && journal::check_snapshot(snapshot)) {
            return &snapshot;
        }
    }
    return nullptr;
}

/// Zero unless a file begins at that moment, since only there can samples be missing.
Sequence last_sampled_before(const std::vector<StoredFile>& files, Sequence moment) {
    const auto file = std::ranges::find(files, number(moment), &StoredFile::index);
    if (file == files.end() || !file->header) {
        return {};
    }
    // A stream that starts at that moment passes over the earlier file, and misses nothing by it.
    return file->header->sequence == moment && file != files.begin() ? Sequence{}
                                                                     : file->header->sequence;
}

}  // namespace

Result<CatchUp::Batch> CatchUp::next() {
    try {
        Batch batch;
        const auto filled = journal::catching_disk_errors([&] { return fill(batch); });
        ECSD_TRY(filled);
        return batch;
    } catch (const std::bad_alloc&) {
        return failure(ErrorCode::limit_exceeded, "the leader is out of memory");
    }
}

Result<void> CatchUp::fill(Batch& batch) {
    ByteWriter& out = batch.bytes;
    if (!records_) {
        ECSD_TRY(begin(out));
    }
    while (out.size() < plan_.limits.batch_bytes && (snapshot_ || place_.index < end_index_)) {
        if (snapshot_) {
            copy_piece(out);
        } else if (const auto copied = copy_record(out); !copied) {
            ECSD_TRY(seed_again(copied.error(), out));
        }
    }
    if (snapshot_) {
        return {};
    }
    batch.place = place_;
    batch.is_last = place_.index >= end_index_;
    if (place_.index >= plan_.target.index) {
        ECSD_TRY(copy_samples(place_.sequence, batch.last_samples.emplace()));
    }
    if (batch.is_last) {
        // To close a file that has been pruned can take long.
        records_.reset();
        samples_.reset();
        archive_ = {};
    }
    return {};
}

Result<void> CatchUp::begin(ByteWriter& out) {
    auto archive = Archive::open(disk_);
    ECSD_TRY(archive);
    if (!plan_.start) {
        return seed_newcomer(std::move(*archive), out);
    }
    ECSD_TRY(check_start(*archive));
    go_on_from(std::move(*archive), *plan_.start);
    return {};
}

// The epochs have shown that both have the same changes, but not that they have the same other
// records. A record that can no longer be read is given the benefit of the doubt.
Result<void> CatchUp::check_start(const Archive& archive) const {
    const Place start = plan_.start.value();
    const auto later =
        std::ranges::lower_bound(archive.segments, start.index, {}, &StoredFile::index);
    if (!plan_.start_time || later == archive.segments.begin() || !later[-1].header) {
        return {};
    }
    journal::SegmentReader reader(later[-1]);
    reader.seek(reader.find_start([&](Place place) { return place.index < start.index; }).offset);
    auto record = reader.next();
    while (record && record->index < start.index) {
        record = reader.next();
    }
    if (record && record->kind != RecordKind::unreadable && record->index == start.index &&
        (record->sequence != start.sequence || record->time != *plan_.start_time)) {
        return failure(ErrorCode::history_lost, "the replica's record {} is not the leader's",
                       start.index);
    }
    return {};
}

Result<void> CatchUp::seed_newcomer(Archive archive, ByteWriter& out) {
    const auto is_near = [&](std::uint64_t index) {
        return journal_bytes_after(archive, index) <= plan_.limits.seed_history_bytes;
    };
    const StoredFile* snapshot = nullptr;
    if (!archive.starts_empty() || !is_near(0)) {
        const auto oldest = std::ranges::find_if(archive.snapshots, [&](const StoredFile& file) {
            return is_near(file.index) && journal::check_snapshot(file);
        });
        snapshot = oldest != archive.snapshots.end() ? &*oldest : newest_good_snapshot(archive, 0);
    }
    if (snapshot == nullptr && !archive.starts_empty()) {
        return failure(ErrorCode::damaged, "the leader has no good snapshot to start from");
    }
    seed(std::move(archive), snapshot, out);
    return {};
}

Result<void> CatchUp::seed_again(const Error& why, ByteWriter& out) {
    auto archive = Archive::open(disk_);
    ECSD_TRY(archive);
    const auto* snapshot = newest_good_snapshot(*archive, place_.index + 1);
    if (snapshot == nullptr) {
        return why;
    }
    seed(std::move(*archive), snapshot, out);
    return {};
}

void CatchUp::seed(Archive archive, const StoredFile* snapshot, ByteWriter& out) {
    Seed message = plan_.identity;
    Place place;
    if (snapshot != nullptr) {
        snapshot_ = snapshot->file;
        snapshot_offset_ = 0;
        message.bytes = snapshot_bytes_ = snapshot_->size();
        message.index = snapshot->index;
        place = {snapshot->index, snapshot->header.value().sequence};
    }
    write_message(out, message);
    go_on_from(std::move(archive), place);
}

void CatchUp::go_on_from(Archive archive, Place place) {
    records_.reset();
    samples_.reset();
    archive_ = {.path = archive.path,
                .segments = std::move(archive.segments),
                .samples = std::move(archive.samples)};
    auto& segments = archive_.segments;
    Place end = plan_.target;
    drop_earlier(segments, place.index);
    if (segments.size() > max_segments) {
        if (const StoredFile& next = segments[max_segments]; next.index < end.index) {
            end = {next.index, next.header ? next.header->sequence : end.sequence};
        }
        segments.resize(max_segments);
    }
    drop_earlier(archive_.samples, std::max(number(place.sequence), std::uint64_t{1}) - 1);
    std::erase_if(archive_.samples, [&](const StoredFile& file) {
        return Sequence{file.index} > std::max(place.sequence, end.sequence);
    });
    place_ = place;
    end_index_ = end.index;
    records_.emplace(archive_, place.index, place.sequence);
    samples_ = journal::SampleCursor::including(archive_, place.sequence);
}

void CatchUp::copy_piece(ByteWriter& out) {
    // If the file has been cut short meanwhile, the replica finds that it is damaged.
    std::vector<std::byte> piece(
        std::min(plan_.limits.batch_bytes, snapshot_bytes_ - snapshot_offset_));
    snapshot_->read(snapshot_offset_, piece);
    write_payload(out, RecordKind::seed_piece, piece);
    snapshot_offset_ += piece.size();
    if (snapshot_offset_ == snapshot_bytes_) {
        snapshot_ = nullptr;
    }
}

Result<void> CatchUp::copy_record(ByteWriter& out) {
    const auto record = records_.value().next();
    ECSD_TRY(record);
    if (!*record) {
        return failure(ErrorCode::damaged, "the leader cannot read its journal after sequence {}",
                       number(place_.sequence));
    }
    if ((*record)->kind == RecordKind::change) {
        ECSD_TRY(copy_samples(place_.sequence, out));
    }
    write_copy(out, **record);
    place_ = Place::after(**record);
    return {};
}

Result<void> CatchUp::copy_samples(Sequence last, ByteWriter& out) {
    journal::SampleCursor& samples = samples_.value();
    for (;; samples.pop()) {
        const auto sample = samples.peek();
        ECSD_TRY(sample);
        if (*sample == nullptr || (*sample)->sequence > last) {
            return {};
        }
        write_copy(out, **sample, last_sampled_before(archive_.samples, (*sample)->sequence));
    }
}

}  // namespace ecsd::replication
