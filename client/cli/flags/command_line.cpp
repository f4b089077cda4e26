#include "cli/flags/command_line.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <iterator>
#include <string_view>
#include <utility>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "cli/flags/flag_values.hpp"
#include "cli/flags/help.hpp"
#include "json/number_text.hpp"

namespace ecsd::cli {
namespace {

/// `-`, `-5s`, `-.5` and `-Infinity` are operands.
bool looks_like_flag(std::string_view word) {
    double number = 0;
    return word.size() > 1 && word[0] == '-' &&
           std::isdigit(static_cast<unsigned char>(word[1])) == 0 &&
           read_number(FieldType::float64, word, reinterpret_cast<std::byte*>(&number)) ==
               NumberFault::not_a_number;
}

Error unknown_command(const std::string& word) {
    if (word == "replay") {
        return failure(
            ErrorCode::invalid_argument,
            "replay reads the data directory, and belongs to ecsd: `ecsd replay DIR ...`");
    }
    return failure(ErrorCode::invalid_argument, "there is no command {}.{} See ecsctl --help.",
                   in_quotes(word), suggestion(word, names_of(commands())));
}

Error unknown_flag(const std::string& word, const Command* command) {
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

/// Has CLI11 take the flags out of a line. Operands are the words that it leaves, which it does not
/// interpret, so an entity may be named `[boss]`, `++` or `stats`.
class FlagReader {
public:
    /// Knows the global flags and, unless it is null, those of `command`.
    FlagReader(const std::vector<std::string>& words, const Command* command) : words_(words) {
        app_.set_help_flag();
        app_.allow_extras();
        if (command != nullptr) {
            declare(command->flags);
        }
        declare(global_flags());
    }

    CommandLine read() && {
        parse();
        for (const auto& word : app_.remaining()) {
            take_leftover(word);
        }
        for (const auto& [flag, option] : options_) {
            store(*flag, option->results());
        }
        const auto& arguments = line_.arguments;
        if (line_.command != nullptr && !arguments.help && !arguments.version) {
            note(check_operands(*line_.command, arguments.operands));
        }
        return std::move(line_);
    }

private:
    void declare(const std::vector<Flag>& flags) {
        for (const auto& flag : flags) {
            const std::string name(flag.name == "--help" ? "-h,--help" : flag.name);
            auto* option = flag.value.empty() ? app_.add_flag(name) : app_.add_option(name);
            options_.emplace_back(&flag, option->take_all());
        }
    }

    void parse() {
        try {
            app_.parse(std::vector(words_.rbegin(), words_.rend()));
        } catch (const CLI::ArgumentMismatch&) {
            // Any word can be a value, so only the last flag can lack one.
            const auto name = words_.back().substr(0, words_.back().find('='));
            for (const auto& [flag, option] : options_) {
                line_.unfinished_flag = flag->name == name ? flag : line_.unfinished_flag;
            }
            note(failure(ErrorCode::invalid_argument, "{} needs a value", printable(name)));
        } catch (const CLI::ParseError& error) {
            note(failure(ErrorCode::invalid_argument, "{}", printable(error.what())));
        }
    }

    void take_leftover(const std::string& word) {
        if (!line_.flags_ended && word == "--") {
            line_.flags_ended = true;
        } else if (!line_.flags_ended && looks_like_flag(word)) {
            note(unknown_flag(word, line_.command));
            is_past_command_ = true;
        } else if (!is_past_command_ && word == "help") {
            line_.arguments.help = true;
        } else if (std::exchange(is_past_command_, true)) {
            line_.arguments.operands.push_back(word);
        } else if (const auto found = std::ranges::find(commands(), word, &Command::name);
                   found != commands().end()) {
            line_.command = &*found;
        } else {
            note(unknown_command(word));
            line_.arguments.operands.push_back(word);
        }
    }

    void store(const Flag& flag, const std::vector<std::string>& values) {
        if (values.size() > 1 && !may_repeat(flag)) {
            note(failure(ErrorCode::invalid_argument, "{} can be given only once", flag.name));
        }
        // CLI11 gives `--if=` the next word for its value.
        const bool is_empty = std::ranges::count(words_, fmt::format("{}=", flag.name)) != 0;
        for (const auto& value : values) {
            note(store_flag(flag, is_empty ? "" : value, line_.arguments));
        }
    }

    void note(const Result<void>& outcome) {
        if (!outcome && !line_.fault) {
            line_.fault = outcome.error();
        }
    }

    const std::vector<std::string>& words_;
    CLI::App app_;
    std::vector<std::pair<const Flag*, const CLI::Option*>> options_;
    CommandLine line_;
    bool is_past_command_ = false;
};

}  // namespace

CommandLine read_command_line(const std::vector<std::string>& words) {
    // Only global flags come before the command, so they are enough to find it.
    const Command* command = FlagReader(words, nullptr).read().command;
    return FlagReader(words, command).read();
}

}  // namespace ecsd::cli
