#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ecsd/history.hpp>

namespace ecsd::cli {

/// Stores a backup's files, private to their owner. The last, which makes them a world, gets its
/// name only once it and all the others are on the disk.
///
/// Unless it is told to `keep` them, it removes all that it has made.
class BackupFolder {
public:
    explicit BackupFolder(std::string path) : path_(std::move(path)) {}
    BackupFolder(const BackupFolder&) = delete;
    BackupFolder& operator=(const BackupFolder&) = delete;
    ~BackupFolder();

    /// Makes the folder, or checks that it is empty.
    Result<void> open();

    /// A `BackupSink`.
    Result<void> add(const Backup& backup, std::size_t file, std::span<const std::byte> piece);

    void keep() { kept_ = true; }

private:
    Result<void> publish(const std::string& name);
    /// From `errno`.
    Error fault(std::string_view verb, std::string_view name = {}) const;

    std::string path_;
    int folder_ = -1;
    int file_ = -1;
    std::uint64_t file_bytes_ = 0;
    std::vector<std::string> made_files_;
    bool made_folder_ = false;
    bool kept_ = false;
};

}  // namespace ecsd::cli
