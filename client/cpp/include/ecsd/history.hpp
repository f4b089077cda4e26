#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

struct Moment {
    Sequence sequence{};
    std::chrono::sys_time<std::chrono::microseconds> time{};
    /// After a seek or step, these tell of the request that led here. They are empty otherwise,
    /// and where that is not known.
    std::string client{};
    Id client_id{};
    std::string address{};
    std::string note{};
    /// What it did, as lines for a person. Their wording may change.
    std::vector<std::string> commands{};
    /// Of a past world: this moment's samples have been pruned, so its sampled values are older.
    bool samples_gone = false;
    /// The name of the token that the request was made with. Empty if it needed none.
    std::string token{};
};

struct MarkOptions {
    /// The moment outlives pruning.
    bool keep = false;
};

struct RestoreOptions {
    /// Also restore the dependents that have since changed hands.
    bool take_back = false;
    /// Only make the report, or meet the refusal.
    bool dry_run = false;
};

struct MarkInfo {
    std::string label;
    Sequence sequence{};
    std::chrono::sys_time<std::chrono::microseconds> time;
    /// It outlives pruning.
    bool kept = false;
};

/// What a component or a client has added to the journal since the server started.
struct JournalShare {
    std::string name;
    std::uint64_t bytes = 0;
};

struct HistoryStats {
    /// `always`, `interval` or `never`; empty if the server writes no journal.
    std::string sync;
    std::uint64_t journal_bytes = 0;
    std::uint64_t snapshot_bytes = 0;
    std::uint64_t snapshots = 0;
    /// What the journal has grown by since the server started, and over the last minute.
    std::uint64_t written_bytes = 0;
    std::uint64_t bytes_per_second = 0;
    std::uint64_t unsynced_bytes = 0;
    /// How far back and forward replay reaches.
    Sequence oldest_sequence{};
    std::chrono::sys_time<std::chrono::microseconds> oldest_time;
    Sequence newest_sequence{};
    std::vector<MarkInfo> marks{};
    /// What the journal's disk has free. Zero if the server writes no journal.
    std::uint64_t free_bytes = 0;
    /// The disk is full, so changes get `disk_full`.
    bool refuses_writes = false;
    /// Each has the largest first. Clients of one name count as one.
    std::vector<JournalShare> components{};
    std::vector<JournalShare> clients{};
    /// What the samples take on the disk, and their growth over the last minute.
    std::uint64_t sample_bytes = 0;
    std::uint64_t sample_bytes_per_second = 0;
    /// How far back history and samples will reach at these rates, and how far they are asked to.
    /// Zero from a server that does not say.
    std::chrono::seconds reach{};
    std::chrono::seconds sample_reach{};
    std::chrono::seconds retain_age{};
    /// If `reach` is the shorter: what to do about it, for a person.
    std::string advice{};
};

struct BackupFile {
    /// Plain: letters, digits, `_`, `-` and `.`, with no dot in front.
    std::string name;
    std::uint64_t bytes = 0;
};

/// A data directory that holds one moment. It is a world only once its last file is there, so
/// make the others durable first.
struct Backup {
    Sequence sequence{};
    std::vector<BackupFile> files;
};

/// Takes the pieces of `backup.files[file]`, in order and file by file. An empty file has one empty
/// piece. An error ends the backup.
using BackupSink = std::function<Result<void>(const Backup& backup, std::size_t file,
                                              std::span<const std::byte> piece)>;

}  // namespace ecsd
