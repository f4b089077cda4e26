#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <sys/stat.h>

#include "journal/disk/disk.hpp"

namespace ecsd::journal {

/// An open file or directory, with the path that names it in messages.
class Descriptor {
public:
    Descriptor(const std::filesystem::path& path, int flags);
    /// Within that directory, wherever it has been moved to.
    Descriptor(const Descriptor& directory, const std::string& name, int flags);
    /// A copy of one that is open already.
    Descriptor(int original, std::filesystem::path path);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number() const noexcept { return number_; }
    const std::filesystem::path& path() const noexcept { return path_; }

    /// Repeats a system call that a signal interrupted, and throws a `Failure` if it fails.
    template <class Failure = DiskError, class Call>
    auto checked(std::string_view action, Call call) const {
        auto result = call();
        while (result < 0 && errno == EINTR) {
            result = call();
        }
        if (result < 0) {
            throw Failure(errno, action, path_);
        }
        return result;
    }

    std::uint64_t size() const;
    /// Of a regular file in this directory. Nothing if there is none.
    std::optional<std::uint64_t> size_of(const std::string& name) const;
    /// Whether that name in this directory still leads to `file`.
    bool holds(const std::string& name, const Descriptor& file) const;

private:
    /// With no name, its own.
    std::optional<struct statx> status_of(const std::string& name) const;

    std::filesystem::path path_;
    int number_;
};

}  // namespace ecsd::journal
