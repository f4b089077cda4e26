#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

namespace ecsd::journal {

/// Any operation on a disk or a file may throw this. `what()` names the operation and the file.
class DiskError : public std::system_error {
public:
    DiskError(int error, std::string_view action, const std::filesystem::path& path);

    /// The disk, a quota or the limit on a file's size leaves no room.
    bool is_full() const noexcept;
    /// Removing files would help.
    bool lacks_space() const noexcept;
    Error error() const {
        return {is_full() ? ErrorCode::disk_full : ErrorCode::disk_error, what()};
    }
};

/// What was to be synced may be lost, and a second sync could report success all the same.
class SyncError : public DiskError {
public:
    using DiskError::DiskError;
};

/// Runs `work`, which returns a `Result`, and turns a `DiskError` into its error.
template <class Work>
auto catching_disk_errors(Work work) -> decltype(work()) {
    try {
        return work();
    } catch (const DiskError& error) {
        return error.error();
    }
}

/// An open file. It stays readable after it is removed. Two threads may use different parts of it.
///
/// A crash may undo any part of what was done since the last `sync`, in any order.
class File {
public:
    virtual ~File() = default;

    virtual std::uint64_t size() const = 0;
    /// Whether its directory still has it, under the name that it was opened by.
    virtual bool is_in_place() const = 0;
    /// It outlasts a rename, and a copy of the file has another. Zero on a disk that cannot tell.
    virtual Id fingerprint() const { return {}; }

    /// Returns less than was asked for only at the end.
    virtual std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const = 0;
    virtual void write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;

    /// Extends the file with zeros to `size`. No write below that then finds the disk full, unless
    /// the file system copies on write.
    virtual void reserve(std::uint64_t size) = 0;
    virtual void truncate(std::uint64_t size) = 0;
    virtual void sync() = 0;
};

/// Reserves from one size up to another. If that fails, it gives back the part that it got.
void grow(File& file, std::uint64_t from, std::uint64_t to);

/// The file that a writer locks. No listing shows it.
inline constexpr const char* lock_name = "ecsd.lock";

/// One directory: all the I/O that the journal does, so that tests can break any of it.
///
/// A crash may undo any `create`, `rename` or `remove` since the last `sync`.
class Disk {
public:
    enum class Access : std::uint8_t { read, write };

    /// What is free on a disk that cannot tell.
    static constexpr std::uint64_t unmeasured_bytes = std::uint64_t{1} << 60U;

    virtual ~Disk() = default;

    /// What a forked child must keep open to use the disk, if anything.
    virtual int descriptor() const { return -1; }
    /// Whether this is still the directory's only writer.
    virtual bool is_locked() const = 0;
    virtual std::uint64_t free_bytes() const = 0;

    /// For messages. With no name, the directory's own.
    virtual std::string path(const std::string& name) const = 0;

    virtual std::vector<std::string> list() const = 0;
    /// Nothing unless there is a regular file of that name.
    virtual std::optional<std::uint64_t> size_of(const std::string& name) const = 0;

    /// Null if there is no such file.
    virtual std::shared_ptr<File> open(const std::string& name, Access access) = 0;
    /// Replaces any file of that name.
    virtual std::shared_ptr<File> create(const std::string& name) = 0;
    virtual void rename(const std::string& from, const std::string& to) = 0;
    /// A file that is not there is no error.
    virtual void remove(const std::string& name) = 0;
    virtual void sync() = 0;
};

/// A real directory. To write, it is made if it is missing, and locked against other writers for
/// as long as the disk lives. To read, it is not changed in any way.
Result<std::unique_ptr<Disk>> open_directory(const std::filesystem::path& path,
                                             Disk::Access access);

/// For reading: the directory that a descriptor leads to, wherever it has been moved. `path` only
/// names it in messages.
Result<std::unique_ptr<Disk>> open_directory(int descriptor, const std::filesystem::path& path);

}  // namespace ecsd::journal
