#include "cli/flags/typed_line.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/environment_value.hpp"
#include "base/text.hpp"
#include "cli/flags/flag_values.hpp"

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

/// Follows finished words as the parser would, but passes over what that refuses.
class LineReader {
public:
    void take(const ShellWord& word) {
        if (word.is_redirected) {
            return;
        }
        const std::string& text = word.text;
        if (const Flag* flag = std::exchange(awaited_, nullptr)) {
            store(*flag, text);
        } else if (!flags_ended_ && text == "--") {
            flags_ended_ = true;
        } else if (const Flag* named = find_flag(text)) {
            if (const auto equals = text.find('='); equals != std::string::npos) {
                store(*named, text.substr(equals + 1));
            } else if (named->value.empty()) {
                store(*named, {});
            } else {
                awaited_ = named;
            }
        } else if (line_.command != nullptr) {
            ++operands_;
        } else if (const auto found = std::ranges::find(commands(), text, &Command::name);
                   found != commands().end()) {
            line_.command = &*found;
        } else {
            is_lost_ = is_lost_ || text != "help";
        }
    }

    TypedLine at(const ShellWord& word) const {
        using enum TypedLine::Wanted;
        TypedLine line = line_;
        line.text = word.text;
        line.wanted = is_lost_ ? nothing : value;
        const auto equals = word.text.find('=');
        if (word.is_redirected) {
            line.placeholder = "FILE";
        } else if (awaited_ != nullptr) {
            line.placeholder = awaited_->value;
        } else if (const Flag* named = find_flag(word.text);
                   named != nullptr && equals != std::string::npos) {
            line.placeholder = named->value;
            line.text.erase(0, equals + 1);
        } else if (!flags_ended_ && word.text.starts_with('-')) {
            line.wanted = flag;
        } else if (line.command != nullptr) {
            line.placeholder = operand_placeholder(line.command->operands, operands_);
        } else if (!is_lost_) {
            line.wanted = command;
        }
        return line;
    }

    const Arguments& arguments() const { return line_.arguments; }

private:
    const Flag* find_flag(std::string_view word) const {
        const auto in = [name = word.substr(0, word.find('='))](const std::vector<Flag>& flags) {
            const auto found = std::ranges::find(flags, name, &Flag::name);
            return found == flags.end() ? nullptr : &*found;
        };
        const Flag* own = line_.command != nullptr ? in(line_.command->flags) : nullptr;
        return flags_ended_ ? nullptr : own != nullptr ? own : in(global_flags());
    }

    void store(const Flag& flag, const std::string& value) {
        static_cast<void>(store_flag(flag, {&value, 1}, line_.arguments));
    }

    TypedLine line_;
    const Flag* awaited_ = nullptr;
    std::size_t operands_ = 0;
    bool flags_ended_ = false;
    /// There is a word where the command should be, and it is none.
    bool is_lost_ = false;
};

}  // namespace

TypedLine read_typed_line(std::string_view before, std::string_view after) {
    const auto typed = shell_words(before);
    if (typed.size() < 2) {
        return {};
    }
    LineReader reader;
    for (const auto& word : std::span(typed).subspan(1, typed.size() - 2)) {
        reader.take(word);
    }
    auto line = reader.at(typed.back());

    // A quote that is open at the cursor may close after it. The letter keeps the cursor's word in
    // its place, if that is still empty.
    const auto whole = shell_words(std::string(before).append("x").append(after));
    for (const auto& word : std::span(whole).subspan(typed.size() - 1)) {
        reader.take(word);
    }
    line.arguments = reader.arguments();
    return line;
}

}  // namespace ecsd::cli
