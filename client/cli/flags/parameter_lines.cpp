#include "cli/flags/parameter_lines.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "json/parameter_json.hpp"

namespace ecsd::cli {
namespace {

Result<void> apply_parameter_line(const std::string& line, Parameters& parameters) {
    auto read = read_parameters({&line, 1});
    ECSD_TRY(read);
    Parameter& given = read->front();
    const auto known = std::ranges::find(parameters, given.name, &Parameter::name);
    if (known == parameters.end()) {
        return failure(ErrorCode::invalid_argument, "no --param has the name {}",
                       in_quotes(given.name));
    }
    *known = std::move(given);
    return {};
}

}  // namespace

Result<bool> ParameterLines::apply_to(Parameters& parameters) {
    ECSD_TRY(read_available());
    bool any = false;
    while (true) {
        const auto end = std::min(unread_.find('\n'), unread_.size());
        if (end > max_line_bytes) {
            ++line_number_;
            return failure(ErrorCode::invalid_argument, "{} is longer than {}", place(),
                           byte_size(max_line_bytes));
        }
        if (end == unread_.size()) {
            return any;
        }
        ++line_number_;
        const std::string line = unread_.substr(0, end);
        unread_.erase(0, end + 1);
        if (line.empty()) {
            continue;
        }
        if (const auto applied = apply_parameter_line(line, parameters); !applied) {
            return at_place(place(), applied.error());
        }
        any = true;
    }
}

std::string ParameterLines::place() const {
    return fmt::format("line {} of standard input", line_number_);
}

Result<void> ParameterLines::read_available() {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (has_ended_ || ::poll(&input, 1, 0) <= 0) {
        return {};
    }
    std::array<char, 64 * kibibyte> block{};
    const auto bytes = ::read(STDIN_FILENO, block.data(), block.size());
    if (bytes > 0) {
        unread_.append(block.data(), static_cast<std::size_t>(bytes));
    } else if (bytes == 0) {
        has_ended_ = true;
        unread_ += '\n';
    } else if (errno != EINTR && errno != EAGAIN) {
        return failure(ErrorCode::invalid_argument, "cannot read standard input: {}",
                       std::generic_category().message(errno));
    }
    return {};
}

}  // namespace ecsd::cli
