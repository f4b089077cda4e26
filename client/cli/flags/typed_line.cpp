#include "cli/flags/typed_line.hpp"

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/environment_value.hpp"
#include "base/text.hpp"
#include "cli/flags/command_line.hpp"
#include "cli/flags/query_flags.hpp"

namespace ecsd::cli {
namespace {

struct ShellWord {
    std::string text;
    /// It follows `<` or `>`, and so is the shell's and not an argument.
    bool is_redirected = false;
};

/// The last is the one that the text ends in, and is empty after a space.
std::vector<ShellWord> shell_words(std::string_view line) {
    const auto home = environment_value("HOME");
    std::vector<ShellWord> words(1);
    bool has_begun = false;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        if (quote == 0 && std::string_view(" \t\n<>").find(c) != std::string_view::npos) {
            if (std::exchange(has_begun, false)) {
                words.emplace_back();
            }
            words.back().is_redirected |= c == '<' || c == '>';
            continue;
        }
        auto& text = words.back().text;
        if (c == '\\' && quote != '\'') {
            text += line.substr(++at, 1);
        } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
            quote = quote == 0 ? c : '\0';
        } else if (!has_begun && !home.empty() && line.substr(at).starts_with("~/")) {
            text = home;
        } else {
            text += c;
        }
        has_begun = true;
    }
    return words;
}

/// From usage such as `ENTITY [COMPONENT...]`.
std::string_view operand_placeholder(const Operands& operands, std::size_t index) {
    const auto words = split(operands.spelling, " []");
    if (index >= operands.most) {
        return {};
    }
    // After a list, as in `[ENTITY...] ASSIGNMENTS`, only the last word is sure to come.
    const bool is_last = index >= words.size() || words.front().ends_with("...");
    const auto word = is_last ? words.back() : words[index];
    return word.substr(0, word.find("..."));
}

CommandLine read_shell_words(std::span<const ShellWord> words) {
    std::vector<std::string> arguments;
    for (const auto& word : words.subspan(1)) {
        if (!word.is_redirected) {
            arguments.push_back(word.text);
        }
    }
    return read_command_line(arguments);
}

/// What belongs in the last of the words.
TypedLine wanted_last(std::vector<ShellWord> words) {
    using enum TypedLine::Wanted;
    const ShellWord last = words.back();
    const auto so_far = read_shell_words(std::span(words).first(words.size() - 1));
    const auto operands = so_far.arguments.operands.size();
    const bool is_lost = so_far.command == nullptr && operands != 0;
    TypedLine line{
        .wanted = is_lost ? nothing : value, .command = so_far.command, .text = last.text};
    if (last.is_redirected) {
        line.placeholder = "FILE";
    } else if (so_far.unfinished_flag != nullptr) {
        line.placeholder = so_far.unfinished_flag->value;
    } else if (!so_far.flags_ended && last.text.starts_with('-')) {
        const auto equals = last.text.find('=');
        if (equals == std::string::npos) {
            line.wanted = flag;
        } else {
            words.back().text.erase(equals);
            const Flag* named = read_shell_words(words).unfinished_flag;
            line.placeholder = named != nullptr ? named->value : "";
            line.text.erase(0, equals + 1);
        }
    } else if (line.command != nullptr) {
        const bool has_no_entity =
            has_filter(so_far.arguments) && line.command->operands.spelling.starts_with("[ENTITY]");
        line.placeholder =
            operand_placeholder(line.command->operands, operands + (has_no_entity ? 1 : 0));
    } else if (!is_lost) {
        line.wanted = command;
    }
    return line;
}

}  // namespace

TypedLine read_typed_line(std::string_view before, std::string_view after) {
    auto typed = shell_words(before);
    if (typed.size() < 2) {
        return {};
    }
    auto line = wanted_last(std::move(typed));
    // A quote that is open at the cursor may close after it. The letter keeps the cursor's word in
    // its place, if that is still empty.
    const auto whole = shell_words(std::string(before).append("x").append(after));
    line.arguments = read_shell_words(whole).arguments;
    return line;
}

}  // namespace ecsd::cli
