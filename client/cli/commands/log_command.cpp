#include <chrono>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"
#include "notation/log_line_json.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::cli {
namespace {

/// How long a quiet `--follow` takes to notice that its own reader has gone.
constexpr std::chrono::milliseconds reader_check_interval{250};

LogLevel chosen_level(const Arguments& arguments, LogLevel otherwise) {
    return arguments.level.index ? static_cast<LogLevel>(*arguments.level.index) : otherwise;
}

std::string text_of(const LogLine& line) {
    return fmt::format("{:>6}  {} {:5} [{}] {}", line.number, to_rfc_3339(line.time),
                       to_string(line.level), printable(line.source), printable(line.text));
}

void print(const LogLines& lines, Output& output) {
    if (lines.missed != 0) {
        output.line(output.wants_json()
                        ? JsonObject{}.number("missed", lines.missed).finish()
                        : fmt::format("{:>6}  missed {} {}", "...", with_commas(lines.missed),
                                      lines.missed == 1 ? "line" : "lines"));
    }
    for (const auto& line : lines.lines) {
        output.line(output.wants_json() ? log_line_json(line) : text_of(line));
    }
    output.flush();
}

Result<void> write_line(const Arguments& arguments) {
    if (arguments.follow || arguments.from || arguments.tail) {
        return failure(ErrorCode::invalid_argument,
                       "--write cannot go with --follow, --from or --tail");
    }
    auto client = connect_to_server(arguments);
    ECSD_TRY(client);
    const auto kept = client->write_log(arguments.write, chosen_level(arguments, LogLevel::info));
    ECSD_TRY(kept);
    if (!*kept) {
        return failure(ErrorCode::limit_exceeded, "the server's rate limit suppressed this line");
    }
    return {};
}

}  // namespace

Result<void> run_log(const Arguments& arguments, Output& output) {
    if (!arguments.write.empty()) {
        return write_line(arguments);
    }
    auto client = connect_to_server(arguments, for_one_member(client_options(arguments)));
    ECSD_TRY(client);
    const auto backlog = client->read_log({.first = arguments.from.value_or(0),
                                           .tail = arguments.tail,
                                           .level = chosen_level(arguments, LogLevel::debug),
                                           .follow = arguments.follow});
    ECSD_TRY(backlog);
    print(*backlog, output);
    while (arguments.follow && output.is_open()) {
        const auto lines = client->next_log_lines(reader_check_interval);
        ECSD_TRY(lines);
        print(*lines, output);
        output.check_reader();
    }
    return {};
}

}  // namespace ecsd::cli
