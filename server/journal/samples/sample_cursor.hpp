#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "commands/store.hpp"
#include "journal/files/archive.hpp"
#include "journal/files/record_reader.hpp"

namespace ecsd::journal {

/// False for a file whose first sample a crash has cut short. It may throw `DiskError`.
bool has_first_sample(const StoredFile& stored);

/// Reads samples in order. Each belongs to the moment of its `sequence`, and follows that change.
///
/// The first sample in a file has every sampled value, and the others what was written since. So
/// the world's other values never depend on a sample, and a file that is gone or damaged costs only
/// its own moments.
class SampleCursor {
public:
    /// Starts after the samples of that moment. The archive must outlive the cursor.
    SampleCursor(const Archive& archive, Sequence after) : archive_(&archive) { skip_to(after); }

    /// Starts with them. This is for a world that comes from a snapshot, since a replica may get
    /// the samples of a moment after it has saved that moment. To apply them again does no harm.
    static SampleCursor including(const Archive& archive, Sequence moment);

    /// Null at the end. It lasts until the first `peek` after a `pop`.
    Result<const Record*> peek();
    void pop() noexcept;

    /// Goes on after the samples of a later moment.
    void skip_to(Sequence sequence) noexcept;

    /// Passes over the files that the sampled values of that moment do not depend on.
    Result<void> hurry_to(Sequence target);

    /// Applies the next sample if the store has reached its moment, and gives it. Otherwise null.
    Result<const Record*> apply_next(commands::Store& store);
    /// The same until there is none.
    Result<void> catch_up(commands::Store& store);

    /// Whether samples that belong before this moment are gone. Those that are there must have been
    /// popped.
    bool is_missing(Sequence sequence);

    /// The moment of the last sample that it has read in a file, or zero.
    Sequence last_read() const noexcept { return last_read_; }
    /// Of the file that `peek` last read in.
    const std::string& path() const { return archive_->samples[file_].path; }
    /// What it has met so far. Each names a file. A write that a crash cut short is not damage.
    std::span<const std::string> damage() const noexcept { return damage_; }

private:
    bool enter(std::size_t file);
    void read_next();

    const Archive* archive_;
    /// It gives no sample of an earlier moment.
    Sequence first_{};
    /// The last moment whose samples have all been given or skipped.
    Sequence reached_{};
    Sequence last_read_{};
    std::size_t file_ = 0;
    std::optional<RecordReader> reader_;
    /// How many samples of that file it has read.
    std::uint64_t count_ = 0;
    std::optional<Record> next_;
    bool is_popped_ = false;
    /// There is damage after the last sample that was read.
    bool is_cut_short_ = false;
    std::vector<std::string> damage_;
};

}  // namespace ecsd::journal
