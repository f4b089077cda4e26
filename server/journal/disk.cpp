#include "disk.hpp"

#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "failure.hpp"
#include "text.hpp"

namespace ecsd::journal {
namespace {

namespace fs = std::filesystem;

constexpr mode_t owner_only = 0600;

[[noreturn]] void fail(int error, std::string_view action, const fs::path& path) {
    throw DiskError(error, std::generic_category(),
                    fmt::format("cannot {} {}", action, printable(path.string())));
}

/// Repeats a system call that a signal interrupted, and throws if it fails.
template <class Call>
auto checked(std::string_view action, const fs::path& path, Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR) {
        result = call();
    }
    if (result < 0) {
        fail(errno, action, path);
    }
    return result;
}

class PosixFile final : public File {
public:
    PosixFile(fs::path path, int flags)
        : path_(std::move(path)), descriptor_(checked("open", path_, [&] {
              return ::open(path_.c_str(), flags | O_CLOEXEC, owner_only);
          })) {}
    PosixFile(const PosixFile&) = delete;
    PosixFile& operator=(const PosixFile&) = delete;
    ~PosixFile() override { close(descriptor_); }

    std::uint64_t size() const override {
        struct stat status{};
        checked("read", path_, [&] { return fstat(descriptor_, &status); });
        return status.st_size;
    }

    std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const override {
        std::size_t done = 0;
        for (ssize_t count = 1; count > 0 && done < bytes.size(); done += count) {
            count = checked("read", path_, [&] {
                return pread(descriptor_, &bytes[done], bytes.size() - done,
                             static_cast<off_t>(offset + done));
            });
        }
        return done;
    }

    void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
        for (std::size_t done = 0; done < bytes.size();) {
            done += checked("write", path_, [&] {
                return pwrite(descriptor_, &bytes[done], bytes.size() - done,
                              static_cast<off_t>(offset + done));
            });
        }
    }

    void reserve(std::uint64_t size) override {
        const auto from = std::min(this->size(), size - 1);
        checked("make room in", path_, [&] {
            errno = posix_fallocate(descriptor_, static_cast<off_t>(from),
                                    static_cast<off_t>(size - from));
            return errno == 0 ? 0 : -1;
        });
    }

    void truncate(std::uint64_t size) override {
        checked("truncate", path_,
                [&] { return ftruncate(descriptor_, static_cast<off_t>(size)); });
    }

    void sync() override {
        checked("sync", path_, [&] { return fdatasync(descriptor_); });
    }

    /// A directory's entries are metadata, which `sync` may leave out.
    void sync_entries() const {
        checked("sync", path_, [&] { return fsync(descriptor_); });
    }

    /// False if another process has the lock.
    bool try_lock() const {
        if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
            return true;
        }
        if (errno != EWOULDBLOCK) {
            fail(errno, "lock", path_);
        }
        return false;
    }

private:
    fs::path path_;
    int descriptor_;
};

/// It goes by paths, so that a forked child can use it after closing every descriptor. The
/// directory's own stays open for the lock, and so that a sync needs no free one.
class PosixDisk final : public Disk {
public:
    explicit PosixDisk(fs::path path)
        : path_(std::move(path)), directory_(path_, O_RDONLY | O_DIRECTORY) {}

    bool try_lock() const { return directory_.try_lock(); }

    std::string path(const std::string& name) const override {
        return printable((name.empty() ? path_ : path_ / name).string());
    }

    std::vector<std::string> list() const override {
        std::vector<std::string> names;
        std::error_code error;
        for (fs::directory_iterator entry(path_, error);
             !error && entry != fs::directory_iterator{}; entry.increment(error)) {
            names.push_back(entry->path().filename());
        }
        if (error) {
            fail(error.value(), "list", path_);
        }
        return names;
    }

    std::shared_ptr<File> open(const std::string& name, Access access) override {
        try {
            return std::make_shared<PosixFile>(path_ / name,
                                               access == Access::read ? O_RDONLY : O_RDWR);
        } catch (const DiskError& error) {
            if (error.code() == std::errc::no_such_file_or_directory) {
                return nullptr;
            }
            throw;
        }
    }

    std::shared_ptr<File> create(const std::string& name) override {
        return std::make_shared<PosixFile>(path_ / name, O_RDWR | O_CREAT | O_TRUNC);
    }

    void rename(const std::string& from, const std::string& to) override {
        checked("rename", path_ / from,
                [&] { return ::rename((path_ / from).c_str(), (path_ / to).c_str()); });
    }

    void remove(const std::string& name) override {
        if (unlink((path_ / name).c_str()) != 0 && errno != ENOENT) {
            fail(errno, "remove", path_ / name);
        }
    }

    void sync() override { directory_.sync_entries(); }

private:
    fs::path path_;
    PosixFile directory_;
};

/// Each new directory is synced into its parent, or a crash could take it with all that it holds.
void make_directory(const fs::path& path) {
    std::error_code unreadable;
    if (fs::exists(path, unreadable) || path == path.parent_path()) {
        return;
    }
    make_directory(path.parent_path());
    if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
        fail(errno, "make", path);
    }
    PosixFile(path.parent_path(), O_RDONLY | O_DIRECTORY).sync_entries();
}

}  // namespace

bool DiskError::is_full() const noexcept {
    const int error = code().value();
    return error == ENOSPC || error == EDQUOT || error == EFBIG;
}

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

}  // namespace ecsd::journal
