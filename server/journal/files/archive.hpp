#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "journal/files/format.hpp"
#include "journal/files/manifest.hpp"

namespace ecsd::journal {

struct StoredFile {
    std::string name;
    /// For messages.
    std::string path;
    std::shared_ptr<File> file;
    /// From its name or, for a kept snapshot, from its header.
    std::uint64_t index = 0;
    /// Nothing if it is damaged, was never written, or does not agree with the name.
    std::optional<FileHeader> header;

    bool is_compressed() const { return header && header->kind == FileKind::compressed_segment; }
};

/// The files of a data directory. They are all open, so a server that prunes them meanwhile takes
/// nothing away. Opening one changes nothing.
struct Archive {
    std::string path;
    /// Nothing if it is missing or damaged.
    std::optional<Manifest> manifest;
    bool has_manifest_file = false;
    /// Each in the order of their indexes.
    std::vector<StoredFile> segments;
    std::vector<StoredFile> snapshots;
    /// The snapshots of kept marks. Unlike the others, one may fall in the middle of a segment.
    std::vector<StoredFile> kept;
    /// So may these. There is more than one only after a crash.
    std::vector<StoredFile> checkpoints;
    /// The index of each is the sequence number of its first sample.
    std::vector<StoredFile> samples;
    /// The names of all else.
    std::vector<std::string> other_names;

    /// Refuses files of a newer format, and files of another lineage than the manifest's.
    static Result<Archive> open(Disk& disk);

    /// Nothing of a world is here.
    bool empty() const { return !has_manifest_file && segments.empty() && all_snapshots().empty(); }

    /// With the kept ones and the checkpoints, in the order of their indexes.
    std::vector<const StoredFile*> all_snapshots() const;

    /// Zero if it is not known.
    Id world() const { return manifest ? manifest->world : Id{}; }

    /// Says why there is no manifest, if there is none.
    Result<void> check_manifest() const;

    /// Whether the journal reaches back to an empty world.
    bool starts_empty() const;

    /// The last record that the manifest or a snapshot shows to have been synced.
    std::uint64_t synced_index() const;
};

}  // namespace ecsd::journal
