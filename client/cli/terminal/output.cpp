#include "output.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>

#include <fmt/chrono.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "failure.hpp"
#include "text.hpp"

namespace ecsd::cli {
namespace {

bool starts_with_place(std::string_view message) {
    const auto place = message.substr(0, message.find(": "));
    const auto last = place.find_last_not_of("0123456789");
    return last != std::string_view::npos && last + 1 < place.size() && place[last] == ':' &&
           place.find(' ') == std::string_view::npos;
}

}  // namespace

Output::Output(bool force_json) : json_(force_json || ::isatty(STDOUT_FILENO) == 0) {}

void Output::line(std::string_view text) {
    buffer_ += text;
    write("\n");
}

void Output::write(std::string_view text) {
    has_written_ = true;
    buffer_ += text;
    if (buffer_.size() >= buffer_bytes) {
        flush();
    }
}

void Output::flush() {
    if (is_open() && (std::fwrite(buffer_.data(), 1, buffer_.size(), stdout) != buffer_.size() ||
                      std::fflush(stdout) != 0)) {
        error_number_ = errno;
    }
    buffer_.clear();
}

void Output::check_reader() {
    pollfd watched{.fd = STDOUT_FILENO};
    if (::poll(&watched, 1, 0) > 0 && (watched.revents & (POLLERR | POLLHUP)) != 0) {
        error_number_ = EPIPE;
    }
}

Result<void> Output::finish() {
    flush();
    if (is_open() || error_number_ == EPIPE) {
        return {};
    }
    return failure(ErrorCode::invalid_argument, "cannot write to standard output: {}",
                   std::strerror(error_number_));
}

std::size_t terminal_width(int descriptor) {
    winsize size{};
    return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

void print_message(std::string_view message) {
    const auto line =
        fmt::format("{}{}\n", starts_with_place(message) ? "" : "ecsctl: ", printable(message));
    std::fputs(line.c_str(), stderr);
}

std::string rfc_3339(std::chrono::sys_time<std::chrono::microseconds> time) {
    const auto second = std::chrono::floor<std::chrono::seconds>(time);
    const auto fraction = time - second;
    const std::time_t stamp = second.time_since_epoch().count();
    return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(stamp), fraction.count());
}

std::string entity_count(std::uint64_t count) {
    return with_commas(count) + (count == 1 ? " entity" : " entities");
}

std::string with_commas(std::uint64_t number) {
    return number < 1000 ? std::to_string(number)
                         : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

}  // namespace ecsd::cli
