#include "cli/terminal/output.hpp"

#include <cstdio>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.hpp"

namespace ecsd::cli {
namespace {

bool starts_with_place(std::string_view message) {
    const auto place = message.substr(0, message.find(": "));
    const auto last = place.find_last_not_of("0123456789");
    return last != std::string_view::npos && last + 1 < place.size() && place[last] == ':' &&
           place.find(' ') == std::string_view::npos;
}

}  // namespace

Output::Output(std::optional<Format> asked)
    : format_(asked.value_or(::isatty(STDOUT_FILENO) == 0 ? Format::json : Format::tables)) {}

CsvWriter Output::csv_writer() {
    return {csv_destination_of(STDOUT_FILENO), [this](std::string_view row) { write(row); }};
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

}  // namespace ecsd::cli
