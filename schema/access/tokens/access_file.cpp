#include "access/tokens/access_file.hpp"

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "access/tokens/access_text.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::access {
namespace {

using Status = struct stat;

/// An open file, or the failure to open one.
class OpenFile {
public:
    OpenFile(const std::filesystem::path& path, int flags)
        : descriptor_(::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR)) {}
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() {
        if (is_open()) {
            ::close(descriptor_);
        }
    }

    bool is_open() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

Error file_fault(std::string_view verb, const std::string& path, int number = errno) {
    return failure(ErrorCode::invalid_argument, "cannot {} the access file {}: {}", verb,
                   printable(path), std::generic_category().message(number));
}

Result<Status> regular_status(const OpenFile& file, const std::string& path) {
    Status status{};
    if (!file.is_open() || ::fstat(file.descriptor(), &status) != 0) {
        return file_fault("open", path);
    }
    if (!S_ISREG(status.st_mode)) {
        return failure(ErrorCode::invalid_argument, "the access file {} is not a regular file",
                       printable(path));
    }
    return status;
}

Result<TokenList> read_tokens(const OpenFile& file, const std::string& path) {
    std::string text;
    std::array<char, 64 * kibibyte> block{};
    while (text.size() <= max_access_file_bytes) {
        const auto count = ::read(file.descriptor(), block.data(), block.size());
        if (count < 0) {
            return file_fault("read", path);
        }
        if (count == 0) {
            break;
        }
        text.append(block.data(), count);
    }
    return parse_tokens(text, printable(path));
}

bool write_text(const OpenFile& file, std::string_view text) {
    while (!text.empty()) {
        const auto count = ::write(file.descriptor(), text.data(), text.size());
        if (count < 0) {
            return false;
        }
        text.remove_prefix(count);
    }
    return ::fsync(file.descriptor()) == 0;
}

/// The owner, the mode, and what `setfacl` has allowed.
bool copy_permissions(const OpenFile& from, const Status& status, const OpenFile& to) {
    constexpr const char* list_name = "system.posix_acl_access";
    std::array<char, 64 * kibibyte> list{};
    const auto size = ::fgetxattr(from.descriptor(), list_name, list.data(), list.size());
    return ::fchown(to.descriptor(), status.st_uid, status.st_gid) == 0 &&
           ::fchmod(to.descriptor(), status.st_mode & ACCESSPERMS) == 0 &&
           (size <= 0 || ::fsetxattr(to.descriptor(), list_name, list.data(), size, 0) == 0);
}

Result<void> replace(const OpenFile& old, const Status& status, const std::string& path,
                     std::string_view text) {
    std::error_code unresolved;
    const auto target = std::filesystem::canonical(path, unresolved);
    if (unresolved) {
        return file_fault("find", path, unresolved.value());
    }
    // Only the holder of the lock uses this name, so a file that has it was left by a crash.
    const auto draft_path = target.parent_path() / ('.' + target.filename().string() + ".draft");
    ::unlink(draft_path.c_str());
    const OpenFile draft(draft_path, O_WRONLY | O_CREAT | O_EXCL);
    if (!draft.is_open()) {
        return file_fault("write in the folder of", path);
    }
    const auto give_up = [&](std::string_view verb) {
        auto error = file_fault(verb, path);
        ::unlink(draft_path.c_str());
        return error;
    };
    if (!copy_permissions(old, status, draft)) {
        return give_up("keep the owner and mode of");
    }
    if (!write_text(draft, text) || std::rename(draft_path.c_str(), target.c_str()) != 0) {
        return give_up("replace");
    }
    if (const OpenFile folder(target.parent_path(), O_RDONLY | O_DIRECTORY);
        folder.is_open() && ::fsync(folder.descriptor()) != 0) {
        return file_fault("sync the change to", path);
    }
    return {};
}

}  // namespace

Result<TokenList> read_access_file(const std::string& path) {
    const OpenFile file(path, O_RDONLY);
    ECSD_TRY(regular_status(file, path));
    return read_tokens(file, path);
}

Result<void> change_access_file(const std::string& path, IfMissing if_missing,
                                const std::function<Result<void>(TokenList&)>& change) {
    for (;;) {
        const OpenFile file(path, O_RDWR | (if_missing == IfMissing::create ? O_CREAT : 0));
        const auto status = regular_status(file, path);
        ECSD_TRY(status);
        if (::flock(file.descriptor(), LOCK_EX) != 0) {
            return file_fault("lock", path);
        }
        // Whoever had the lock may have put another file in this one's place.
        if (Status now{}; ::stat(path.c_str(), &now) != 0 || now.st_ino != status->st_ino) {
            continue;
        }
        auto tokens = read_tokens(file, path);
        ECSD_TRY(tokens);
        if (const auto changed = change(*tokens); !changed) {
            return at_place(printable(path), changed.error());
        }
        const auto text = print_tokens(*tokens);
        ECSD_TRY(text);
        return replace(file, *status, path, *text);
    }
}

}  // namespace ecsd::access
