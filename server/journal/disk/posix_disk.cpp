// The real `Disk`.

#include <algorithm>
#include <cerrno>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "journal/disk/descriptor.hpp"
#include "journal/disk/directory_lock.hpp"
#include "journal/disk/disk.hpp"

namespace ecsd::journal {
namespace {

namespace fs = std::filesystem;

class PosixFile final : public File {
public:
    PosixFile(std::shared_ptr<const Descriptor> directory, const std::string& name, int flags)
        : directory_(std::move(directory)), name_(name), file_(*directory_, name, flags) {}

    std::uint64_t size() const override { return file_.size(); }
    bool is_in_place() const override { return directory_->holds(name_, file_); }

    // A device's number may change from one boot to the next, so it is left out.
    Id fingerprint() const override {
        struct statx status{};
        file_.checked("read", [&] {
            return statx(file_.number(), "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status);
        });
        const auto born =
            (static_cast<std::uint64_t>(status.stx_btime.tv_sec) << 32U) | status.stx_btime.tv_nsec;
        return {status.stx_ino, (status.stx_mask & STATX_BTIME) != 0 ? born : 0};
    }

    std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const override {
        std::size_t done = 0;
        for (ssize_t count = 1; count > 0 && done < bytes.size(); done += count) {
            count = file_.checked("read", [&] {
                return pread(file_.number(), &bytes[done], bytes.size() - done,
                             static_cast<off_t>(offset + done));
            });
        }
        return done;
    }

    void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
        for (std::size_t done = 0; done < bytes.size();) {
            done += file_.checked("write", [&] {
                return pwrite(file_.number(), &bytes[done], bytes.size() - done,
                              static_cast<off_t>(offset + done));
            });
        }
    }

    void reserve(std::uint64_t size) override {
        const auto from = std::min(this->size(), size - 1);
        file_.checked("make room in", [&] {
            errno = posix_fallocate(file_.number(), static_cast<off_t>(from),
                                    static_cast<off_t>(size - from));
            return errno == 0 ? 0 : -1;
        });
    }

    void truncate(std::uint64_t size) override {
        file_.checked("truncate",
                      [&] { return ftruncate(file_.number(), static_cast<off_t>(size)); });
    }

    void sync() override {
        file_.checked<SyncError>("sync", [&] { return fdatasync(file_.number()); });
    }

private:
    std::shared_ptr<const Descriptor> directory_;
    std::string name_;
    Descriptor file_;
};

/// A directory's entries are metadata, which `fdatasync` may leave out.
void sync_entries(const Descriptor& directory) {
    directory.checked<SyncError>("sync", [&] { return fsync(directory.number()); });
}

/// Its path is used once, to open it. Whatever is put at that path later is never touched.
class PosixDisk final : public Disk {
public:
    explicit PosixDisk(const fs::path& path)
        : directory_(std::make_shared<Descriptor>(path, O_RDONLY | O_DIRECTORY)) {}
    PosixDisk(int descriptor, const fs::path& path)
        : directory_(std::make_shared<Descriptor>(descriptor, path)) {}

    bool try_lock() {
        lock_ = DirectoryLock::take(*directory_);
        return lock_ != nullptr;
    }

    bool is_locked() const override { return lock_ && lock_->is_held(); }
    int descriptor() const override { return directory_->number(); }

    std::string path(const std::string& name) const override {
        return printable((name.empty() ? directory_->path() : path_of(name)).string());
    }

    std::uint64_t free_bytes() const override {
        struct statvfs system{};
        directory_->checked("measure", [&] { return fstatvfs(descriptor(), &system); });
        // Some file systems have no size, and say 0 for everything.
        return system.f_blocks == 0 ? unmeasured_bytes : system.f_bavail * system.f_frsize;
    }

    std::vector<std::string> list() const override {
        const Descriptor listed(*directory_, ".", O_RDONLY | O_DIRECTORY);
        const std::unique_ptr<DIR, int (*)(DIR*)> stream(
            fdopendir(listed.checked("list", [&] { return dup(listed.number()); })), closedir);
        std::vector<std::string> names;
        while (stream) {
            errno = 0;
            const dirent* entry = readdir(stream.get());
            if (entry == nullptr) {
                break;
            }
            if (std::string name = entry->d_name;
                name != "." && name != ".." && name != lock_name) {
                names.push_back(std::move(name));
            }
        }
        if (errno != 0) {
            throw DiskError(errno, "list", listed.path());
        }
        return names;
    }

    std::optional<std::uint64_t> size_of(const std::string& name) const override {
        return directory_->size_of(name);
    }

    std::shared_ptr<File> open(const std::string& name, Access access) override {
        try {
            return std::make_shared<PosixFile>(directory_, name,
                                               access == Access::read ? O_RDONLY : O_RDWR);
        } catch (const DiskError& error) {
            if (error.code() == std::errc::no_such_file_or_directory) {
                return nullptr;
            }
            throw;
        }
    }

    std::shared_ptr<File> create(const std::string& name) override {
        if (lock_) {
            lock_->keep_file();
        }
        return std::make_shared<PosixFile>(directory_, name,
                                           O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW);
    }

    void rename(const std::string& from, const std::string& to) override {
        if (renameat(descriptor(), from.c_str(), descriptor(), to.c_str()) != 0) {
            const int error = errno;
            throw DiskError(error, "rename", path_of(from));
        }
    }

    void remove(const std::string& name) override {
        if (unlinkat(descriptor(), name.c_str(), 0) != 0 && errno != ENOENT) {
            const int error = errno;
            throw DiskError(error, "remove", path_of(name));
        }
    }

    void sync() override { sync_entries(*directory_); }

private:
    fs::path path_of(const std::string& name) const { return directory_->path() / name; }

    std::shared_ptr<const Descriptor> directory_;
    std::unique_ptr<DirectoryLock> lock_;
};

/// Each new directory is synced into its parent, or a crash could take it with all that it holds.
void make_directory(const fs::path& path) {
    std::error_code unreadable;
    if (fs::exists(path, unreadable) || path == path.parent_path()) {
        return;
    }
    make_directory(path.parent_path());
    if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
        throw DiskError(errno, "make", path);
    }
    sync_entries(Descriptor(path.parent_path(), O_RDONLY | O_DIRECTORY));
}

}  // namespace

Result<std::unique_ptr<Disk>> open_directory(const fs::path& path, Disk::Access access) {
    return catching_disk_errors([&]() -> Result<std::unique_ptr<Disk>> {
        if (access == Disk::Access::write && !path.empty()) {
            make_directory(fs::absolute(path));
        }
        auto disk = std::make_unique<PosixDisk>(path);
        if (access == Disk::Access::write && !disk->try_lock()) {
            return failure(ErrorCode::disk_error, "{} is locked: another ecsd is writing to it",
                           disk->path({}));
        }
        return std::unique_ptr<Disk>(std::move(disk));
    });
}

Result<std::unique_ptr<Disk>> open_directory(int descriptor, const fs::path& path) {
    return catching_disk_errors([&]() -> Result<std::unique_ptr<Disk>> {
        return std::unique_ptr<Disk>(std::make_unique<PosixDisk>(descriptor, path));
    });
}

}  // namespace ecsd::journal
