#include "journal/disk/descriptor.hpp"

#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace ecsd::journal {
namespace {

constexpr mode_t owner_only = 0600;

}  // namespace

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : path_(path),
      number_(checked("open", [&] { return open(path.c_str(), flags | O_CLOEXEC); })) {}

Descriptor::Descriptor(const Descriptor& directory, const std::string& name, int flags)
    : path_(name == "." ? directory.path_ : directory.path_ / name), number_(checked("open", [&] {
          return openat(directory.number_, name.c_str(), flags | O_CLOEXEC, owner_only);
      })) {}

Descriptor::Descriptor(int original, std::filesystem::path path)
    : path_(std::move(path)),
      number_(checked("open", [&] { return fcntl(original, F_DUPFD_CLOEXEC, 0); })) {}

Descriptor::~Descriptor() {
    close(number_);
}

// It asks for no times: after that, Linux would store new ones at the very next write.
std::optional<struct statx> Descriptor::status_of(const std::string& name) const {
    struct statx status{};
    if (statx(number_, name.c_str(), AT_EMPTY_PATH, STATX_TYPE | STATX_INO | STATX_SIZE, &status) ==
        0) {
        return status;
    }
    if (errno != ENOENT || name.empty()) {
        throw DiskError(errno, "read", name.empty() ? path_ : path_ / name);
    }
    return std::nullopt;
}

std::uint64_t Descriptor::size() const {
    return status_of({}).value().stx_size;
}

std::optional<std::uint64_t> Descriptor::size_of(const std::string& name) const {
    const auto status = status_of(name);
    return status && S_ISREG(status->stx_mode) ? std::optional<std::uint64_t>{status->stx_size}
                                               : std::nullopt;
}

bool Descriptor::holds(const std::string& name, const Descriptor& file) const {
    const auto status = status_of(name);
    return status && status->stx_ino == file.status_of({}).value().stx_ino;
}

}  // namespace ecsd::journal
