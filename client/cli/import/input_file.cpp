#include "cli/import/input_file.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace ecsd::cli {
namespace {

Error unreadable(std::string_view what, int error_number) {
    return failure(ErrorCode::invalid_argument, "cannot read {}: {}", what,
                   std::strerror(error_number));
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "<stdin>" : path),
      descriptor_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY)) {
    struct stat about{};
    if (descriptor_ < 0 || ::fstat(descriptor_, &about) != 0) {
        status_ = unreadable(name_, errno);
    } else if (S_ISDIR(about.st_mode)) {
        status_ = unreadable(name_, EISDIR);
    } else if (S_ISREG(about.st_mode)) {
        size_ = about.st_size;
    }
}

InputFile::~InputFile() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

bool InputFile::rewind() {
    return size_ != 0 &&
           ::lseek(descriptor_, -static_cast<off_t>(std::exchange(bytes_read_, 0)), SEEK_CUR) >= 0;
}

Result<std::string_view> InputFile::read() {
    const auto count = ::read(descriptor_, block_.data(), block_.size());
    if (count < 0) {
        return unreadable("further", errno);
    }
    bytes_read_ += count;
    return std::string_view(block_.data(), count);
}

}  // namespace ecsd::cli
