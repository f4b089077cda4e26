#include <clocale>
#include <csignal>
#include <cstdio>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/flags/command_line.hpp"
#include "cli/flags/help.hpp"
#include "cli/flags/query_flags.hpp"
#include "cli/remote_world.hpp"
#include "cli/terminal/exit_status.hpp"
#include "cli/terminal/output.hpp"
#include "json/error_json.hpp"

namespace ecsd::cli {
namespace {

ExitStatus report(const Error& error, bool as_json) {
    if (as_json) {
        std::fputs(error_json(error).c_str(), stderr);
    } else {
        print_message(error.message);
    }
    return exit_status(error.code);
}

Result<std::optional<Output::Format>> format_of(const Arguments& arguments) {
    using enum Output::Format;
    if (!arguments.format.index) {
        return arguments.json ? std::optional{json} : std::nullopt;
    }
    const auto format = static_cast<Output::Format>(*arguments.format.index);
    if (format == csv && (arguments.json || arguments.explain)) {
        return failure(ErrorCode::invalid_argument, "give either {} or --format csv",
                       arguments.json ? "--json" : "--explain");
    }
    return std::optional{format};
}

/// A migration may come between a command's `describe` and its request, which then does nothing.
Result<void> run_with_current_schema(const Command& command, const Arguments& arguments,
                                     Output& output) {
    constexpr int max_attempts = 5;
    for (int attempt = 1;; ++attempt) {
        auto outcome = command.run(arguments, output);
        if (outcome || outcome.error().code != ErrorCode::schema_changed || output.has_written()) {
            return outcome;
        }
        if (attempt == max_attempts) {
            return failure(ErrorCode::schema_changed,
                           "the schema changed during each of {} attempts; nothing was applied",
                           max_attempts);
        }
    }
}

Result<void> run_command(const Command& command, Arguments arguments, Output& output) {
    // These use no server. A shell runs `completion` as it starts, and `token` may be making the
    // file that ECSD_TOKEN_FILE names.
    if (command.run != run_completion && command.run != run_token) {
        ECSD_TRY(read_token(arguments));
    }
    ECSD_TRY(read_parameter_flags(arguments));
    auto outcome = run_with_current_schema(command, arguments, output);
    // As for a search, a pruned moment is an answer about the world and no fault of the connection.
    if (!outcome && outcome.error().code == ErrorCode::history_lost &&
        !(arguments.at.empty() && arguments.restore_at.empty())) {
        output.exit_with(ExitStatus::refused);
    }
    return outcome;
}

ExitStatus run(const std::vector<std::string>& words) {
    if (words.size() == 3 && words[0] == "__complete") {
        Output output;
        complete_line(words[1], words[2], output);
        output.flush();
        return ExitStatus::done;
    }
    const auto line = read_command_line(words);
    const Command* command = line.command;
    const Arguments& arguments = line.arguments;
    if (line.fault) {
        return report(*line.fault, arguments.json);
    }
    const auto format = format_of(arguments);
    if (!format) {
        return report(format.error(), arguments.json);
    }
    Output output(*format);
    if (arguments.help) {
        output.write(help_page(command));
    } else if (arguments.version) {
        output.line("ecsctl " ECSD_VERSION);
    } else if (command == nullptr) {
        std::fputs(help_page(nullptr).c_str(), stderr);
        return ExitStatus::bad_input;
    } else if (const auto outcome = run_command(*command, arguments, output); !outcome) {
        output.flush();
        return output.status().value_or(report(outcome.error(), arguments.json));
    }
    if (const auto written = output.finish(); !written) {
        const bool changed =
            !arguments.help && !arguments.version && !arguments.dry_run && command->reports_change;
        return report(failure(written.error().code, "{}{}", written.error().message,
                              changed ? ". The change itself was made." : ""),
                      arguments.json);
    }
    return output.status().value_or(ExitStatus::done);
}

}  // namespace
}  // namespace ecsd::cli

int main(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_IGN);
    // All text here is UTF-8, whatever the user's locale. Numbers keep the C locale.
    std::setlocale(LC_CTYPE, "C.UTF-8");
    try {
        return static_cast<int>(ecsd::cli::run(std::vector<std::string>(argv + 1, argv + argc)));
    } catch (const std::bad_alloc&) {
        std::fputs("ecsctl: out of memory\n", stderr);
        return static_cast<int>(ecsd::cli::ExitStatus::bad_input);
    }
}
