#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "environment.hpp"
#include "inventory.hpp"
#include "settings.hpp"

namespace ecsd::journal {

/// Gets records into segments and onto the disk.
///
/// Records gather in memory while one batch is being written, and all go in the next: that is the
/// group commit. The world's thread only creates segments and reserves their space.
class Appender {
public:
    /// The journal is synced up to `index`. `on_synced` is called whenever more of it is.
    Appender(const Environment& environment, const Settings& settings, Inventory& inventory,
             Id lineage, std::uint64_t index, std::function<void()> on_synced);

    /// Makes room, on the disk and in memory, for records of this stored size. After an error the
    /// journal is as it was. `sequence` is the world's before those records.
    Result<void> reserve(std::uint64_t bytes, Sequence sequence);

    /// Gives a record its `index` and `synced`, and adds it in room that was reserved.
    void append(Record& record) noexcept;

    /// The next record starts a new segment.
    void rotate() noexcept { wants_new_segment_ = true; }

    /// Starts writing what has gathered, unless a batch is still on its way.
    void flush();

    /// The next flush syncs all records so far, whatever the mode.
    void want_synced() noexcept { index_to_sync_ = index_; }

    /// Has that done now, and then calls `then`.
    void sync(std::function<void()> then = {});

    /// A write or sync has failed, here or elsewhere in the directory. Nothing more is written or
    /// reported as synced.
    void fail(const Error& error);

    /// Gives back the last segment's spare room. All must be synced.
    void close();

    std::uint64_t synced_index() const noexcept { return synced_index_; }
    std::uint64_t appended_bytes() const noexcept { return appended_bytes_; }
    std::uint64_t unsynced_bytes() const noexcept { return appended_bytes_ - synced_bytes_; }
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
        std::uint64_t appended_bytes = 0;
    };

    struct Waiter {
        std::uint64_t index;
        std::function<void()> then;
    };

    void begin_segment(std::uint64_t bytes, Sequence sequence);
    std::uint64_t reserve_in(File& file, std::uint64_t size) const;
    static void write(Disk& disk, const Batch& batch);
    void finish(Batch& batch, const Result<void>& written);

    const Environment& environment_;
    const Settings& settings_;
    Inventory& inventory_;
    Id lineage_;
    std::function<void()> on_synced_;

    std::shared_ptr<File> file_;
    std::uint64_t salt_ = 0;
    std::uint64_t size_ = 0;
    std::uint64_t reserved_ = 0;
    bool wants_new_segment_ = true;

    std::vector<Piece> gathered_;
    /// The last batch's buffer, for its memory.
    ByteWriter spare_;
    std::deque<Waiter> waiters_;
    bool is_writing_ = false;
    bool has_failed_ = false;

    std::uint64_t index_;
    std::uint64_t index_to_sync_;
    std::uint64_t synced_index_;
    std::uint64_t appended_bytes_ = 0;
    std::uint64_t synced_bytes_ = 0;
};

}  // namespace ecsd::journal
