#include "journal/files/archive.hpp"

#include <algorithm>
#include <tuple>

#include "base/failure.hpp"
#include "journal/files/ledger.hpp"

namespace ecsd::journal {
namespace {

/// A file that goes between the listing and the opening means that a server is pruning.
constexpr int max_attempts = 100;

Result<void> check_version(const std::optional<FileHeader>& header, const std::string& path) {
    if (header && header->version > format_version) {
        return failure(ErrorCode::unsupported_version,
                       "{} is in format {}, and this ecsd reads up to format {}; use a newer one. "
                       "Nothing was changed",
                       path, header->version, format_version);
    }
    return {};
}

/// Null for a name that is none of a world's.
std::vector<StoredFile>* list_for(Archive& archive, const Disk& disk, const std::string& name) {
    if (number_in(name, segment_prefix)) {
        return &archive.segments;
    }
    if (number_in(name, snapshot_prefix)) {
        return &archive.snapshots;
    }
    if (number_in(name, checkpoint_prefix)) {
        return &archive.checkpoints;
    }
    if (number_in(name, samples_prefix)) {
        return &archive.samples;
    }
    return is_kept_name(name) && disk.size_of(name) ? &archive.kept : nullptr;
}

/// False if the file has gone.
Result<bool> add_file(Archive& archive, Disk& disk, const std::string& name) {
    auto* const list = list_for(archive, disk, name);
    if (list == nullptr) {
        archive.other_names.push_back(name);
        return true;
    }
    const FileKind kind = list == &archive.segments  ? FileKind::segment
                          : list == &archive.samples ? FileKind::samples
                                                     : FileKind::snapshot;
    StoredFile stored{name, disk.path(name), disk.open(name, Disk::Access::read)};
    if (!stored.file) {
        return false;
    }
    stored.header = read_file_header(*stored.file);
    ECSD_TRY(check_version(stored.header, stored.path));
    if (stored.header && archive.manifest && stored.header->lineage != archive.manifest->lineage) {
        return failure(ErrorCode::damaged, "{} belongs to another world; move it out of {}",
                       stored.path, archive.path);
    }
    stored.index = list == &archive.kept
                       ? stored.header.value_or(FileHeader{}).index
                       : number_in(name, name.substr(0, name.find('-') + 1)).value();
    const auto fits = [&](const FileHeader& header) {
        return header.index == stored.index &&
               (is_segment(kind) ? is_segment(header.kind) : header.kind == kind);
    };
    if (stored.header && !fits(*stored.header)) {
        stored.header.reset();
    }
    list->push_back(std::move(stored));
    return true;
}

Result<std::optional<Archive>> try_to_open(Disk& disk) {
    Archive archive{.path = disk.path({})};
    if (const auto file =
            disk.size_of(manifest_name) ? disk.open(manifest_name, Disk::Access::read) : nullptr) {
        ECSD_TRY(check_version(read_file_header(*file), disk.path(manifest_name)));
        archive.has_manifest_file = true;
        archive.manifest = Manifest::read(file);
    }
    auto names = disk.list();
    std::ranges::sort(names);
    for (const auto& name : names) {
        const auto added = add_file(archive, disk, name);
        ECSD_TRY(added);
        if (!*added) {
            return std::optional<Archive>{};
        }
    }
    // A listing is not atomic: it can show a new snapshot and miss the segment made before it.
    auto again = disk.list();
    std::ranges::sort(again);
    if (again != names) {
        return std::optional<Archive>{};
    }
    std::ranges::sort(archive.kept, {},
                      [](const StoredFile& file) { return std::tie(file.index, file.name); });
    return std::optional{std::move(archive)};
}

}  // namespace

Result<Archive> Archive::open(Disk& disk) {
    return catching_disk_errors([&]() -> Result<Archive> {
        for (int attempt = 0; attempt < max_attempts; ++attempt) {
            auto archive = try_to_open(disk);
            ECSD_TRY(archive);
            if (*archive) {
                return std::move(**archive);
            }
        }
        return failure(ErrorCode::disk_error,
                       "the files in {} keep changing, or one is a broken link", disk.path({}));
    });
}

Result<void> Archive::check_manifest() const {
    if (manifest) {
        return {};
    }
    if (empty()) {
        return failure(ErrorCode::invalid_argument, "{} is not an ecsd data directory", path);
    }
    return failure(ErrorCode::damaged, "{}/{} is {}", path, manifest_name,
                   has_manifest_file ? "damaged" : "missing");
}

bool Archive::starts_empty() const {
    // Until a segment says where it starts, only these show that a fork began with something.
    const bool has_base = (!snapshots.empty() && snapshots.front().index == 0) ||
                          (manifest && manifest->sealed_index == 0 &&
                           manifest->parent_position.sequence != Sequence{});
    if (segments.empty()) {
        return !has_base && synced_index() == 0;
    }
    const auto& first = segments.front();
    return first.index == 0 && (first.header ? first.header->sequence == Sequence{} : !has_base);
}

std::uint64_t Archive::synced_index() const {
    auto index = manifest ? std::max(manifest->sealed_index, manifest->synced_index) : 0;
    for (const auto* files : {&kept, &snapshots, &checkpoints}) {
        index = std::max(index, files->empty() ? 0 : files->back().index);
    }
    return index;
}

std::vector<const StoredFile*> Archive::all_snapshots() const {
    std::vector<const StoredFile*> all;
    for (const auto* files : {&kept, &checkpoints, &snapshots}) {
        for (const auto& file : *files) {
            all.insert(std::ranges::upper_bound(all, file.index, {}, &StoredFile::index), &file);
        }
    }
    return all;
}

}  // namespace ecsd::journal
