#pragma once

#include <deque>

#include "commands/store.hpp"
#include "journal/environment.hpp"
#include "journal/files/archive.hpp"
#include "journal/samples/sample_cursor.hpp"
#include "journal/samples/sample_files.hpp"

namespace ecsd::journal {

struct RecoveredSamples {
    std::deque<SampleFile> files;
    /// The moment of the newest sample, or zero.
    Sequence last{};
};

/// For when the journal has been replayed with this cursor's samples. It changes nothing.
Result<void> check_no_sample_is_left(SampleCursor& cursor, const commands::Store& store);

/// Logs the damage that the cursor has met, takes away the last files if they hold no sample, and
/// syncs what was read.
RecoveredSamples close_samples(const Environment& environment, const Archive& archive,
                               const SampleCursor& cursor, bool was_clean);

}  // namespace ecsd::journal
