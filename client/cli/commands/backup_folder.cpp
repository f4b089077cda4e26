#include "cli/commands/backup_folder.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace ecsd::cli {
namespace {

/// No listed name starts with a dot.
constexpr const char* unfinished_name = ".unfinished";

bool write_all(int file, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const auto written = ::write(file, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            return false;
        }
        bytes = bytes.subspan(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    return true;
}

bool sync_parent(int folder) {
    const int parent = ::openat(folder, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0) {
        // A user may be allowed to write there and not to read.
        return errno == EACCES;
    }
    const bool synced = ::fsync(parent) == 0;
    ::close(parent);
    return synced;
}

}  // namespace

BackupFolder::~BackupFolder() {
    if (file_ >= 0) {
        ::close(file_);
    }
    for (; !kept_ && !made_files_.empty(); made_files_.pop_back()) {
        ::unlinkat(folder_, made_files_.back().c_str(), 0);
    }
    if (folder_ >= 0) {
        ::close(folder_);
    }
    if (!kept_ && made_folder_) {
        ::rmdir(path_.c_str());
    }
}

Result<void> BackupFolder::open() {
    made_folder_ = ::mkdir(path_.c_str(), S_IRWXU) == 0;
    if (!made_folder_ && errno != EEXIST) {
        return fault("create");
    }
    folder_ = ::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder_ < 0) {
        return fault("open");
    }
    if (std::error_code ignored; !std::filesystem::is_empty(path_, ignored)) {
        return failure(ErrorCode::invalid_argument,
                       "{} is not empty; a backup needs a new or empty directory", path_);
    }
    return {};
}

Result<void> BackupFolder::add(const Backup& backup, std::size_t file,
                               std::span<const std::byte> piece) {
    const auto& [name, bytes] = backup.files.at(file);
    const bool is_last = file + 1 == backup.files.size();
    if (file_ < 0) {
        const char* first_name = is_last ? unfinished_name : name.c_str();
        file_ = ::openat(folder_, first_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         S_IRUSR | S_IWUSR);
        if (file_ < 0) {
            return fault("create", name);
        }
        made_files_.emplace_back(first_name);
        file_bytes_ = 0;
    }
    if (!write_all(file_, piece)) {
        return fault("write", name);
    }
    file_bytes_ += piece.size();
    if (file_bytes_ < bytes) {
        return {};
    }
    if (::fsync(file_) != 0 || ::close(std::exchange(file_, -1)) != 0) {
        return fault("write", name);
    }
    return is_last ? publish(name) : Result<void>{};
}

Result<void> BackupFolder::publish(const std::string& name) {
    if (::fsync(folder_) != 0 || ::renameat(folder_, unfinished_name, folder_, name.c_str()) != 0) {
        return fault("write", name);
    }
    made_files_.back() = name;
    if (::fsync(folder_) != 0 || (made_folder_ && !sync_parent(folder_))) {
        return fault("sync");
    }
    return {};
}

Error BackupFolder::fault(std::string_view verb, std::string_view name) const {
    return failure(ErrorCode::invalid_argument, "cannot {} {}{}{}: {}", verb, path_,
                   name.empty() ? "" : "/", name, std::strerror(errno));
}

}  // namespace ecsd::cli
