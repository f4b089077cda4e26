#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "journal/files/archive.hpp"
#include "journal/files/cursor.hpp"

namespace ecsd::debugger {

/// Reads the records that a running server adds to its journal. It looks at the directory again
/// only when its segment ends, and keeps no other file open, so it holds back no pruning.
class JournalTail {
public:
    using Open = std::function<Result<journal::Archive>()>;

    /// Starts after the record `index`, at which the world was at `sequence`.
    JournalTail(Open open, std::uint64_t index, Sequence sequence)
        : open_(std::move(open)), index_(index), sequence_(sequence) {}

    /// The next record, which must have been written. Its payload lasts until the next call. If it
    /// has been pruned since, the error is `history_lost`.
    Result<journal::Record> next();

private:
    Result<void> reopen();

    Open open_;
    std::uint64_t index_;
    Sequence sequence_;
    journal::Archive archive_;
    std::optional<journal::Cursor> cursor_;
};

/// The error for a feed whose next change is no longer in the journal.
Error left_behind(Sequence reached);

}  // namespace ecsd::debugger
