#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "journal/environment.hpp"
#include "journal/files/manifest.hpp"
#include "journal/inventory.hpp"
#include "journal/segments/group.hpp"
#include "journal/settings.hpp"

namespace ecsd::journal {

/// Gets records into segments and onto the disk.
///
/// Records gather in memory while one batch is being written, and all go in the next: that is the
/// group commit. The world's thread only creates segments and reserves their space.
class Appender {
public:
    struct Events {
        /// More of the journal is synced.
        std::function<void()> on_synced;
        /// See `is_stuck`.
        std::function<void()> on_stuck;
        /// A file that the world cannot be rebuilt without has been removed, replaced or cut short.
        /// This must `fail` the appender.
        std::function<void(const std::string& name)> on_lost;
    };

    /// The journal is synced up to `end`.
    Appender(const Environment& environment, const Settings& settings, Inventory& inventory,
             const Manifest& manifest, Place end, Events events);

    /// Makes room, on the disk and in memory, for records: `room_for` each, added up. After a
    /// `DiskError` the journal is as it was. `sequence` is the world's before those records.
    void reserve(std::uint64_t bytes, Sequence sequence);
    /// How much more it takes when it must take some.
    void reserve_ahead(std::uint64_t bytes) noexcept { ahead_bytes_ = bytes; }

    /// Gives a record its `index` and `synced`, and adds it in room that was reserved.
    void append(Record& record) noexcept;

    /// The next record starts a new segment.
    void rotate() noexcept { wants_new_segment_ = true; }

    /// The next record needs none before it, so no damage to those can cost it. This is for the
    /// moment of a snapshot in the middle of a segment.
    void start_afresh() noexcept { groups_.start_afresh(); }

    /// Starts writing what has gathered, unless a batch is still on its way.
    void flush();

    /// The next flush syncs all records so far, whatever the mode.
    void want_synced() noexcept { index_to_sync_ = index_; }

    /// Has that done now, and then calls `then`: with an error, if the appender is stuck first.
    /// The segment can be read up to its present size, whatever is added later.
    void sync(std::function<void(const Result<void>&)> then = {});

    /// The disk was too full for a batch although its room was reserved, as one that copies on
    /// write can be. Nothing more is written until `retry`.
    bool is_stuck() const noexcept { return stuck_ != nullptr; }
    void retry();

    /// A write or sync has failed, here or elsewhere in the directory. Nothing more is written or
    /// reported as synced.
    void fail(const Error& error);

    /// Gives back the last segment's spare room. All must be synced. It may find a file lost.
    void close();

    std::uint64_t synced_index() const noexcept { return synced_index_; }
    Place synced() const noexcept { return {synced_index_, synced_sequence_}; }
    std::uint64_t written_index() const noexcept { return written_index_; }
    std::uint64_t appended_bytes() const noexcept { return appended_bytes_; }
    std::uint64_t unsynced_bytes() const noexcept { return appended_bytes_ - synced_bytes_; }
    std::uint64_t unwritten_bytes() const noexcept { return appended_bytes_ - written_bytes_; }
    bool has_failed() const noexcept { return has_failed_; }

private:
    /// Consecutive bytes for one segment.
    struct Piece {
        std::shared_ptr<File> file;
        std::uint64_t offset = 0;
        ByteWriter bytes;
        /// If the piece begins the segment: its header, and the segment before with its size.
        std::optional<FileHeader> header;
        std::shared_ptr<File> previous;
        std::uint64_t previous_size = 0;
    };

    struct Batch {
        std::vector<Piece> pieces;
        /// Null if the batch is only written.
        std::shared_ptr<File> to_sync;
        std::uint64_t last_index = 0;
        Sequence last_sequence{};
        std::uint64_t appended_bytes = 0;
        /// With the first records of a segment.
        std::optional<Manifest> manifest;

        /// What the directory must hold once it is written, and the segment that is the last.
        std::vector<Inventory::Entry> essentials;
        std::shared_ptr<File> newest;
        std::string newest_name;
        /// Which of those it does not hold, each with the size that it has, or zero.
        std::vector<Inventory::Entry> lost;
    };

    struct Waiter {
        std::uint64_t index;
        std::function<void(const Result<void>&)> then;
    };

    void seal_group() noexcept;
    void begin_segment(std::uint64_t bytes, Sequence sequence);
    std::uint64_t reserve_in(File& file, std::uint64_t from, std::uint64_t size) const;
    std::shared_ptr<Batch> next_batch(bool syncs) const;
    void post(const std::shared_ptr<Batch>& batch);
    static Result<void> write(Disk& disk, Batch& batch);
    static void find_lost(const Disk& disk, Batch& batch);
    void finish(const std::shared_ptr<Batch>& batch, const Result<void>& written);
    void report_lost(const Batch& batch) const;
    void stick(const std::shared_ptr<Batch>& batch, const Error& error);

    const Environment& environment_;
    const Settings& settings_;
    Inventory& inventory_;
    const Manifest& manifest_;
    Events events_;

    std::shared_ptr<File> file_;
    std::string segment_name_;
    /// A batch has been given the manifest that vouches for it.
    bool is_segment_in_manifest_ = true;
    std::uint64_t salt_ = 0;
    std::uint64_t size_ = 0;
    std::uint64_t reserved_ = 0;
    std::uint64_t ahead_bytes_ = 0;
    bool wants_new_segment_ = true;

    GroupWriter groups_;
    std::vector<Piece> gathered_;
    /// The last batch's buffer, for its memory.
    ByteWriter spare_;
    std::deque<Waiter> waiters_;
    std::shared_ptr<Batch> stuck_;
    Error why_stuck_;
    bool is_writing_ = false;
    bool has_failed_ = false;

    std::uint64_t index_;
    std::uint64_t index_to_sync_;
    std::uint64_t synced_index_;
    std::uint64_t written_index_ = synced_index_;
    Sequence sequence_;
    Sequence synced_sequence_ = sequence_;
    std::uint64_t appended_bytes_ = 0;
    std::uint64_t written_bytes_ = 0;
    std::uint64_t synced_bytes_ = 0;
};

}  // namespace ecsd::journal
