#include "journal/files/cut.hpp"

#include <algorithm>
#include <cstdint>
#include <ranges>

#include "base/failure.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/cursor.hpp"
#include "journal/files/record_reader.hpp"
#include "journal/segments/group.hpp"

namespace ecsd::journal {
namespace {

/// Writes the records after `start`, up to `last` or the journal's end, as a segment, and syncs it.
Result<void> copy_stretch(const Archive& archive, Place start, std::uint64_t last,
                          std::uint64_t salt, File& file) {
    const auto bases = archive.all_snapshots();
    const FileHeader header{FileKind::packed_segment, archive.manifest.value().lineage, start.index,
                            start.sequence, salt};
    GroupWriter groups;
    ByteWriter out;
    out.raw(encode(header));
    std::uint64_t offset = 0;
    const auto write_out = [&] {
        groups.seal(out);
        file.write(offset, out.bytes());
        offset += out.size();
        out.clear();
    };
    for (Cursor cursor(archive, start.index, start.sequence); cursor.index() < last;) {
        auto record = cursor.next();
        ECSD_TRY(record);
        if (!*record) {
            break;
        }
        (*record)->synced = cursor.index() - 1;
        groups.add(**record, out, salt);
        if (std::ranges::binary_search(bases, cursor.index(), {}, &StoredFile::index)) {
            groups.start_afresh();
        }
        if (out.size() >= fresh_start_bytes) {
            write_out();
        }
    }
    write_out();
    file.sync();
    return {};
}

/// It leaves no file if it fails.
Result<void> write_stretch(const Environment& environment, const Archive& archive, Place start,
                           std::uint64_t last, const std::string& name) {
    auto written = catching_disk_errors([&] {
        return copy_stretch(archive, start, last, environment.random().low,
                            *environment.disk.create(name));
    });
    if (!written) {
        environment.disk.remove(name);
    }
    return written;
}

void cut_samples(Disk& disk, const Archive& archive, Sequence last) {
    for (const StoredFile& stored : std::views::reverse(archive.samples)) {
        if (Sequence{stored.index} > last) {
            disk.remove(stored.name);
            disk.sync();
            continue;
        }
        RecordReader reader(stored.file, stored.header.value_or(FileHeader{}).salt);
        auto end = reader.offset();
        auto sample = reader.next();
        for (; sample && sample->sequence <= last; sample = reader.next()) {
            end = reader.offset();
        }
        if (const auto file = sample ? disk.open(stored.name, Disk::Access::write) : nullptr) {
            file->truncate(end);
            file->sync();
        }
        return;
    }
}

/// Each of these would show that the journal had been longer, and so that it was now damaged.
void remove_evidence(Disk& disk, const Archive& archive, Place place, const std::string& kept) {
    for (const StoredFile* snapshot : archive.all_snapshots()) {
        if (snapshot->index > place.index) {
            disk.rename(snapshot->name, kept + "-" + snapshot->name);
        }
    }
    cut_samples(disk, archive, place.sequence);
    Manifest manifest = archive.manifest.value();
    manifest.sealed_index = std::min(manifest.sealed_index, place.index);
    manifest.synced_index = std::min(manifest.synced_index, place.index);
    manifest.write(disk);
}

}  // namespace

Result<std::string> cut_journal(const Environment& environment, Place place) {
    Disk& disk = environment.disk;
    const auto archive = Archive::open(disk);
    ECSD_TRY(archive);
    ECSD_TRY(archive->check_manifest());
    const auto& segments = archive->segments;
    if (!archive->starts_empty() &&
        (archive->snapshots.empty() || archive->snapshots.front().index > place.index)) {
        return failure(ErrorCode::history_lost, "{} no longer reaches back to sequence {}",
                       archive->path, number(place.sequence));
    }
    auto kept =
        fmt::format("{}-{}", numbered_name(cut_prefix, place.index), environment.random().low);
    ECSD_TRY(write_stretch(environment, *archive, place, UINT64_MAX, kept));
    disk.sync();

    // A group cannot be cut in two, so the segment that runs past the place is written again.
    const auto later = std::ranges::lower_bound(segments, place.index, {}, &StoredFile::index);
    const bool ends_segment =
        later == segments.begin() || (later != segments.end() && later->index == place.index) ||
        std::ranges::binary_search(archive->snapshots, place.index, {}, &StoredFile::index);
    if (!ends_segment) {
        const StoredFile& last = later[-1];
        const Place start{last.index, last.header.value_or(FileHeader{}).sequence};
        const auto written =
            write_stretch(environment, *archive, start, place.index, unfinished_name(last.name));
        if (!written) {
            disk.remove(kept);
            return written.error();
        }
    }
    remove_evidence(disk, *archive, place, kept);
    for (auto segment = segments.end(); segment != later;) {
        disk.remove((--segment)->name);
        disk.sync();
    }
    if (!ends_segment) {
        disk.rename(unfinished_name(later[-1].name), later[-1].name);
        disk.sync();
    }
    return kept;
}

}  // namespace ecsd::journal
