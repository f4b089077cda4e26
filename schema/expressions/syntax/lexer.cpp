#include "expressions/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "base/byte_order_mark.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "types/parameters.hpp"

namespace ecsd::expressions {
namespace {

// Longer symbols come before their prefixes.
constexpr auto symbols = std::to_array<std::string_view>(
    {"==", "!=", "<>", "<=", ">=", "&&", "||", "->", "+=", "-=", "*=", "/=", "=",
     "<",  ">",  "!",  "+",  "-",  "*",  "/",  "(",  ")",  ",",  ";",  "\n"});

bool is_word_character(char c) {
    return is_name_character(c) || c == '.' || c == '[' || c == ']';
}

/// A sign is part of a word only in a number's exponent.
std::size_t word_length(std::string_view text) {
    const auto is_exponent_sign = [&](std::size_t at) {
        return starts_like_a_number(text) && (text[at] == '-' || text[at] == '+') &&
               (text[at - 1] == 'e' || text[at - 1] == 'E');
    };
    std::size_t end = 1;
    while (end < text.size() && (is_word_character(text[end]) || is_exponent_sign(end))) {
        ++end;
    }
    return end;
}

/// Returns how much of `text` the quoted part takes.
Result<std::size_t> unquote(std::string_view text, std::string& content) {
    for (std::size_t i = 1; i < text.size(); ++i) {
        if (text[i] == text.front()) {
            return i + 1;
        }
        const bool is_escaped = text[i] == '\\' && i + 1 < text.size();
        i += is_escaped ? 1 : 0;
        if (is_escaped && text[i] != '\\' && text[i] != '"' && text[i] != '\'') {
            return failure(ErrorCode::invalid_expression,
                           "a backslash may only come before a quote or another backslash");
        }
        content += text[i];
    }
    return failure(ErrorCode::invalid_expression, "this quote is never closed");
}

Error not_understood(std::string_view text) {
    std::string_view advice = "text, or an entity's name, goes in plain quotes";
    if (text.find_first_of("&|") == 0) {
        advice = R"(to combine tests, write "and" or "or")";
    } else if (text.find_first_of("%^~?:") == 0) {
        advice = "the operators are + - * /, and if(test, a, b) chooses a value";
    } else if (text.find_first_of("[]{}") == 0) {
        advice = "a list or a vector goes in round brackets, as in (1, 2)";
    }
    return failure(ErrorCode::invalid_expression, "{} is not understood; {}",
                   in_quotes(text.substr(0, text.find_first_of(" \r\n"))), advice);
}

/// Returns how much of `text` the token takes.
Result<std::size_t> read_token(std::string_view text, Token& token) {
    const char first = text.front();
    if (first == '"' || first == '\'') {
        token.kind = Token::Kind::quoted;
        return unquote(text, token.text);
    }
    if (first == '$' || first == '@') {
        token.kind = first == '$' ? Token::Kind::parameter : Token::Kind::property;
        token.text.assign(text.begin() + 1,
                          std::find_if_not(text.begin() + 1, text.end(), is_name_character));
        if (token.text.empty()) {
            return failure(ErrorCode::invalid_expression, "{} needs a name after it", first);
        }
        return 1 + token.text.size();
    }
    if (is_name_character(first) || first == '.') {
        token.kind = Token::Kind::word;
        token.text = text.substr(0, word_length(text));
        return token.text.size();
    }
    const auto* symbol = std::ranges::find_if(
        symbols, [&](std::string_view candidate) { return text.starts_with(candidate); });
    if (symbol == symbols.end()) {
        return not_understood(text);
    }
    token.kind = Token::Kind::symbol;
    token.text = *symbol;
    return symbol->size();
}

}  // namespace

bool names_a_number(std::string_view word) {
    return equal_ignoring_case(word, "inf") || equal_ignoring_case(word, "infinity") ||
           equal_ignoring_case(word, "nan");
}

Result<std::vector<Token>> tokenize(const Passage& passage) {
    const std::string_view text = passage.text;
    std::vector<Token> tokens;
    std::ptrdiff_t open_brackets = 0;
    std::size_t at = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    while (true) {
        const bool keeps_line_breaks = passage.is_update() && open_brackets <= 0;
        at = std::min(text.find_first_not_of(keeps_line_breaks ? " \t\r" : " \t\r\n", at),
                      text.size());
        const auto begin = static_cast<std::uint32_t>(at);
        Token& token = tokens.emplace_back(Token{.span = {begin, begin}});
        if (at == text.size()) {
            return tokens;
        }
        const auto length = read_token(text.substr(at), token);
        if (!length) {
            return passage.at(token.span, length.error());
        }
        open_brackets += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
        at += *length;
        token.span.end = static_cast<std::uint32_t>(at);
    }
}

}  // namespace ecsd::expressions
