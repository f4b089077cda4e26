#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include <ecsd/result.hpp>

#include "journal/disk/disk.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/cursor.hpp"
#include "journal/samples/sample_cursor.hpp"
#include "replication/limits.hpp"
#include "replication/messages.hpp"

namespace ecsd::replication {

/// Reads a stretch of the stream from a leader's files, for a replica that the backlog does not
/// reach. It knows nothing of the running server, so any thread may use it.
class CatchUp {
public:
    /// It ends after this many, so that a slow replica keeps few pruned files on the disk.
    static constexpr std::size_t max_segments = 4;

    struct Plan {
        /// Where the replica's journal ends, if it has one.
        std::optional<Place> start;
        /// If given, the record there must have this time.
        std::optional<WallTime> start_time;
        /// All up to here is synced, with the samples that come before its last change.
        Place target;
        /// Without the snapshot's fields.
        Seed identity;
        Limits limits;
    };

    struct Batch {
        ByteWriter bytes;
        /// Where the replica's journal will then end. Nothing in the middle of a snapshot.
        std::optional<Place> place;
        bool is_last = false;
        /// With the last batch, if it has reached the target: the samples of that moment. Only the
        /// server knows whether these are synced.
        std::optional<ByteWriter> last_samples;
    };

    CatchUp(journal::Disk& disk, const Plan& plan) : disk_(disk), plan_(plan) {}
    CatchUp(const CatchUp&) = delete;
    CatchUp& operator=(const CatchUp&) = delete;

    /// If the next record is pruned or damaged, it goes on from a later snapshot. The error is
    /// `history_lost` if the replica's last record is not the leader's.
    Result<Batch> next();

private:
    Result<void> fill(Batch& batch);
    Result<void> begin(ByteWriter& out);
    Result<void> check_start(const journal::Archive& archive) const;
    Result<void> seed_newcomer(journal::Archive archive, ByteWriter& out);
    Result<void> seed_again(const Error& why, ByteWriter& out);
    void seed(journal::Archive archive, const journal::StoredFile* snapshot, ByteWriter& out);
    void go_on_from(journal::Archive archive, Place place);

    void copy_piece(ByteWriter& out);
    Result<void> copy_record(ByteWriter& out);
    Result<void> copy_samples(Sequence last, ByteWriter& out);

    journal::Disk& disk_;
    Plan plan_;
    /// Only the files that this stretch needs.
    journal::Archive archive_;
    std::optional<journal::Cursor> records_;
    std::optional<journal::SampleCursor> samples_;
    Place place_;
    std::uint64_t end_index_ = 0;

    /// Set while some of it has yet to be read.
    std::shared_ptr<journal::File> snapshot_;
    std::uint64_t snapshot_offset_ = 0;
    std::uint64_t snapshot_bytes_ = 0;
};

}  // namespace ecsd::replication
