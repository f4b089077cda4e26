#include "output/standard_output.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include <poll.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"

namespace ecsd {
namespace {

constexpr std::size_t output_buffer_bytes = 64 * kibibyte;

}  // namespace

void StandardOutput::line(std::string_view text) {
    buffer_ += text;
    write("\n");
}

void StandardOutput::write(std::string_view text) {
    has_written_ = true;
    buffer_ += text;
    if (buffer_.size() >= output_buffer_bytes) {
        flush();
    }
}

void StandardOutput::flush() {
    if (is_open() && (std::fwrite(buffer_.data(), 1, buffer_.size(), stdout) != buffer_.size() ||
                      std::fflush(stdout) != 0)) {
        error_number_ = errno;
    }
    buffer_.clear();
}

void StandardOutput::check_reader() {
    pollfd watched{.fd = STDOUT_FILENO};
    if (::poll(&watched, 1, 0) > 0 && (watched.revents & (POLLERR | POLLHUP)) != 0) {
        error_number_ = EPIPE;
    }
}

Result<void> StandardOutput::finish() {
    flush();
    if (is_open() || error_number_ == EPIPE) {
        return {};
    }
    return failure(ErrorCode::invalid_argument, "cannot write to standard output: {}",
                   std::generic_category().message(error_number_));
}

}  // namespace ecsd
