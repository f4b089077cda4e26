#include "cli/flags/command_line.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "cli/flags/flag_values.hpp"
#include "cli/flags/help.hpp"
#include "json/number_text.hpp"

namespace ecsd::cli {
namespace {

/// CLI11 knows `-5` for a number, but takes `-.5` and `-Infinity` for flags.
bool is_negative_number(std::string_view word) {
    double number = 0;
    return word.starts_with('-') &&
           read_number(FieldType::float64, word, reinterpret_cast<std::byte*>(&number)) !=
               NumberFault::not_a_number;
}

/// The words in reverse, as CLI11 takes them. It would read `[a,b]` as two words, and `++` or `--`
/// as the end of a command, but an entity's name may be anything. A zero byte in front, which no
/// argument can hold, makes a word plain.
std::vector<std::string> shield(std::span<char* const> words) {
    std::vector<std::string> shielded;
    bool flags_ended = false;
    for (const std::string_view word : words) {
        if (word == "--" && !std::exchange(flags_ended, true)) {
            continue;
        }
        const bool special =
            flags_ended || word.starts_with('[') || word == "++" || is_negative_number(word);
        shielded.push_back(std::string(special ? 1 : 0, '\0').append(word));
    }
    std::ranges::reverse(shielded);
    return shielded;
}

std::string unshield(const std::string& word) {
    return word.substr(word.starts_with('\0') ? 1 : 0);
}

void declare(CLI::App& app, const std::vector<Flag>& flags) {
    for (const auto& flag : flags) {
        const std::string name(flag.name);
        if (flag.value.empty()) {
            app.add_flag(name == "--help" ? "-h,--help" : name)->disable_flag_override();
        } else {
            app.add_option(name)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        }
    }
}

/// `apps` are the places where the flags may have been given.
Result<void> collect(std::span<const CLI::App* const> apps, const std::vector<Flag>& flags,
                     Arguments& arguments) {
    for (const auto& flag : flags) {
        std::vector<std::string> values;
        for (const auto* app : apps) {
            for (const auto& value : app->get_option(std::string(flag.name))->results()) {
                values.push_back(unshield(value));
            }
        }
        ECSD_TRY(store_flag(flag, values, arguments));
    }
    return {};
}

Error unknown_word(const std::string& word, const Command* command) {
    for (const std::string_view offline : {"history", "journal", "diff", "find", "replay"}) {
        if (word == offline) {
            return failure(ErrorCode::invalid_argument,
                           "{0} reads the data directory, and belongs to ecsd: `ecsd {0} DIR ...`",
                           word);
        }
    }
    if (!word.starts_with('-')) {
        return failure(ErrorCode::invalid_argument, "there is no command {}.{} See ecsctl --help.",
                       in_quotes(word), suggestion(word, names_of(commands())));
    }
    const auto flag = word.substr(0, word.find('='));
    auto names = names_of(global_flags());
    if (command == nullptr) {
        return failure(ErrorCode::invalid_argument,
                       "there is no global flag {}.{} A command's own flags go after it.",
                       in_quotes(flag), suggestion(flag, names));
    }
    std::ranges::copy(names_of(command->flags), std::back_inserter(names));
    return failure(ErrorCode::invalid_argument, "{0} has no flag {1}.{2} See ecsctl {0} --help.",
                   command->name, in_quotes(flag), suggestion(flag, names));
}

Result<void> check_leftovers(const CLI::App& app, const Command* command) {
    if (const auto words = app.remaining(); !words.empty()) {
        return unknown_word(unshield(words.front()), command);
    }
    return {};
}

Result<void> check_operands(const Command& command, const std::vector<std::string>& operands) {
    if (operands.size() > command.operands.most) {
        return failure(ErrorCode::invalid_argument, "did not expect {}. Usage: {}",
                       in_quotes(operands[command.operands.most]), usage(command));
    }
    if (operands.size() < command.operands.least) {
        return failure(ErrorCode::invalid_argument, "too few arguments. Usage: {}", usage(command));
    }
    return {};
}

Result<Invocation> interpret(const CLI::App& app) {
    ECSD_TRY(check_leftovers(app, nullptr));
    Invocation invocation;
    auto& arguments = invocation.arguments;
    std::vector apps{&app};
    for (const auto& command : commands()) {
        const auto* chosen = app.get_subcommand(std::string(command.name));
        if (!chosen->parsed()) {
            continue;
        }
        invocation.command = &command;
        apps.push_back(chosen);
        ECSD_TRY(check_leftovers(*chosen, &command));
        ECSD_TRY(collect(std::span(apps).last(1), command.flags, arguments));
        for (const auto& operand : chosen->get_option("operands")->results()) {
            arguments.operands.push_back(unshield(operand));
        }
    }
    ECSD_TRY(collect(apps, global_flags(), arguments));
    if (invocation.command != nullptr && !arguments.help && !arguments.version) {
        ECSD_TRY(check_operands(*invocation.command, arguments.operands));
    }
    return invocation;
}

}  // namespace

Result<Invocation> parse_command_line(std::span<char* const> words) {
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    app.require_subcommand(0, 1);
    declare(app, global_flags());
    for (const auto& command : commands()) {
        auto& subcommand = *app.add_subcommand(std::string(command.name));
        declare(subcommand, global_flags());
        declare(subcommand, command.flags);
        subcommand.add_option("operands")
            ->expected(0, CLI::detail::expected_max_vector_size)
            ->allow_extra_args();
    }

    auto reversed = shield(words);
    if (!reversed.empty() && reversed.back() == "help") {
        reversed.back() = "--help";
    }
    try {
        app.parse(reversed);
    } catch (const CLI::ParseError& error) {
        const std::string_view message = error.what();
        return message.ends_with(" missing")
                   ? failure(ErrorCode::invalid_argument, "{} needs a value",
                             message.substr(0, message.find(':')))
                   : failure(ErrorCode::invalid_argument, "{}", message);
    }
    return interpret(app);
}

}  // namespace ecsd::cli
