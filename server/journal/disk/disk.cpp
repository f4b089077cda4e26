#include "journal/disk/disk.hpp"

#include <cerrno>

#include <fmt/format.h>

#include "base/text.hpp"

namespace ecsd::journal {

DiskError::DiskError(int error, std::string_view action, const std::filesystem::path& path)
    : system_error(error, std::generic_category(),
                   fmt::format("cannot {} {}", action, printable(path.string()))) {}

bool DiskError::is_full() const noexcept {
    return lacks_space() || code().value() == EFBIG;
}

bool DiskError::lacks_space() const noexcept {
    return code().value() == ENOSPC || code().value() == EDQUOT;
}

void grow(File& file, std::uint64_t from, std::uint64_t to) {
    try {
        file.reserve(to);
    } catch (const DiskError& error) {
        if (error.is_full()) {
            file.truncate(from);
        }
        throw;
    }
}

}  // namespace ecsd::journal
