#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "journal/files/archive.hpp"
#include "journal/files/cursor.hpp"
#include "journal/files/interest.hpp"

namespace ecsd::replay {

using commands::MarkInfo;

/// Told of damage that could be worked around.
using Warn = std::function<void(std::string_view message)>;

/// A place that a replay can start from: a snapshot, or the empty world.
struct Base {
    /// Null for the empty world.
    const journal::StoredFile* snapshot = nullptr;
    /// Of the last journal record that it includes.
    std::uint64_t index = 0;
    Sequence sequence{};
    WallTime time;
};

/// Opens a directory's files for reading. One that does not exist is an `invalid_argument`.
Result<journal::Archive> open_archive(const std::filesystem::path& directory);

/// What a data directory held when it was opened: which moments can be reached, and the records.
///
/// It takes no lock and writes nothing. A running server may go on adding to the directory and
/// pruning it; neither shows here. Whatever is made from a recording must not outlive it, and it
/// must not be moved meanwhile.
class Recording {
public:
    static Result<Recording> open(const std::filesystem::path& directory, Warn warn);
    /// It ends with the record `last_index`, or with a snapshot if that is newer.
    static Result<Recording> open(journal::Archive archive, Warn warn, std::uint64_t last_index);

    /// Unlike `open`, this does not need a manifest.
    Recording(journal::Archive archive, Warn warn, std::uint64_t last_index = UINT64_MAX);
    Recording(Recording&&) = default;
    Recording& operator=(Recording&&) = default;

    const journal::Archive& archive() const noexcept { return archive_; }
    void warn(std::string_view message) const { warn_(message); }

    /// Oldest first. Only the start of each snapshot has been checked.
    std::span<const Base> bases() const noexcept { return bases_; }

    /// The journal runs from here to the end. Before it, only kept moments can be reached.
    const Base& oldest() const noexcept { return oldest_; }
    /// Whether there were changes before `oldest`: pruned, or made in the world that was forked.
    bool is_pruned() const noexcept { return oldest_.sequence != Sequence{}; }

    /// After the last good record.
    Sequence end() const noexcept { return last_.sequence; }
    const journal::Ledger& last_ledger() const noexcept { return last_; }
    /// Why the journal cannot be read beyond `end`, if that is not simply where it stops.
    const std::optional<Error>& damage() const noexcept { return damage_; }
    /// Where in the files it stops, if there is no damage.
    const journal::Cursor::End& tail() const noexcept { return tail_; }

    /// In the order of their moments, whether or not those can still be reached.
    std::span<const MarkInfo> marks() const noexcept { return last_.marks; }

    /// An error says what can be reached instead: `history_lost` for a moment that is too old,
    /// `invalid_argument` for one past the end, and `damaged` for one beyond damage.
    Result<void> check_reachable(Sequence sequence) const;

    /// `sequence 40 to 95 can be reached, and the kept mark "save" at 12`.
    std::string describe_reach() const;
    /// Where the moments before `oldest` are, such as `in pruned history`.
    std::string_view describe_loss() const;

    /// The record after `cursor`, as far as this recording goes: then nothing, or `damage`.
    Result<std::optional<journal::Record>> next(journal::Cursor& cursor,
                                                const journal::Cursor::Skip& skips = {}) const;

    /// Calls `visit` with every record that comes after the change `since`, until it returns false
    /// or the recording ends. No world is built. With an `interest`, records that do not concern
    /// it may be left out, the last one too.
    Result<void> read_after(Sequence since,
                            const std::function<bool(const journal::Record&)>& visit,
                            const journal::Interest* interest = nullptr) const;

    /// Where the records after the change `since` stand to a time.
    struct TimeSearch {
        /// Of the last record whose time is no later. The clock may have been set back before it.
        std::optional<Sequence> found;
        /// The last record that could be read is later.
        bool ends_later = false;
        Result<void> read;
    };
    TimeSearch search_time(Sequence since, WallTime time) const;

private:
    Result<void> read_skipping(Sequence since, const journal::Cursor::Skip& skips,
                               const std::function<bool(const journal::Record&)>& visit) const;
    Result<journal::SegmentReader::Start> start_before(Sequence since) const;
    void find_bases();
    void read_tail(std::uint64_t last_index);

    journal::Archive archive_;
    Warn warn_;
    std::vector<Base> bases_;
    Base oldest_;
    std::vector<MarkInfo> kept_;
    journal::Ledger last_;
    std::optional<Error> damage_;
    journal::Cursor::End tail_;
};

}  // namespace ecsd::replay
