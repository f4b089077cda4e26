#include "expressions/expression_lexer.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

using Kind = Token::Kind;

struct Symbol {
    std::string_view text;
    Kind kind;
    Comparison comparison = Comparison::equal;
};

// Longer symbols come before their prefixes.
constexpr std::array<Symbol, 13> symbols{{
    {"==", Kind::comparison, Comparison::equal},
    {"!=", Kind::comparison, Comparison::not_equal},
    {"<>", Kind::comparison, Comparison::not_equal},
    {"<=", Kind::comparison, Comparison::less_equal},
    {">=", Kind::comparison, Comparison::greater_equal},
    {"=", Kind::comparison, Comparison::equal},
    {"<", Kind::comparison, Comparison::less},
    {">", Kind::comparison, Comparison::greater},
    {"&&", Kind::conjunction},
    {"||", Kind::disjunction},
    {"!", Kind::negation},
    {"(", Kind::open},
    {")", Kind::close},
}};

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_sign(char c) {
    return c == '-' || c == '+';
}

bool is_word_character(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '.' || c == '[' || c == ']';
}

/// A sign is part of a word at its start, or in a number's exponent.
std::size_t word_length(std::string_view text) {
    const bool is_number = starts_like_a_number(text.substr(0, 1));
    std::size_t end = 1;
    while (end < text.size() &&
           (is_word_character(text[end]) ||
            (is_number && is_sign(text[end]) && (text[end - 1] == 'e' || text[end - 1] == 'E')))) {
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
        content += text.substr(i, 1);
    }
    return failure(ErrorCode::invalid_expression, "this quote is never closed");
}

Result<std::size_t> read_token(std::string_view text, Token& token) {
    const auto* symbol = std::ranges::find_if(
        symbols, [&](const Symbol& candidate) { return text.starts_with(candidate.text); });
    if (symbol != symbols.end()) {
        token.kind = symbol->kind;
        token.comparison = symbol->comparison;
        token.text = symbol->text;
    } else if (text.front() == '"' || text.front() == '\'') {
        token.kind = Kind::quoted;
        return unquote(text, token.text);
    } else if (is_word_character(text.front()) || is_sign(text.front())) {
        token.kind = Kind::word;
        token.text = text.substr(0, word_length(text));
    } else {
        return failure(ErrorCode::invalid_expression,
                       "{} is not understood; text, or an entity's name, goes in plain quotes",
                       in_quotes(text.substr(0, text.find(' '))));
    }
    return token.text.size();
}

/// Makes one token of `len ( word )`, if that is how the list ends.
void fold_length(std::vector<Token>& tokens) {
    constexpr std::size_t count = 4;
    if (tokens.size() < count) {
        return;
    }
    const auto call = std::span{tokens}.last(count);
    if (call[0].kind == Kind::word && !call[0].is_length &&
        equal_ignoring_case(call[0].text, "len") && call[1].kind == Kind::open &&
        call[2].kind == Kind::word && !call[2].is_length && call[3].kind == Kind::close) {
        call[0].text = call[2].text;
        call[0].is_length = true;
        tokens.resize(tokens.size() - (count - 1));
    }
}

ErrorCode in_expression(ErrorCode code) {
    return code == ErrorCode::invalid_argument ? ErrorCode::invalid_expression : code;
}

}  // namespace

Result<std::vector<Token>> tokenize(std::string_view text) {
    static constexpr std::string_view spaces = " \t\r\n";
    std::vector<Token> tokens;
    for (auto at = text.find_first_not_of(spaces); at != std::string_view::npos;) {
        auto& token = tokens.emplace_back(Token{.column = at + 1});
        const auto length = read_token(text.substr(at), token);
        if (!length) {
            return at_column(token.column, length.error());
        }
        at = text.find_first_not_of(spaces, at + *length);
        fold_length(tokens);
    }
    tokens.push_back({.kind = Kind::end, .column = text.size() + 1});
    return tokens;
}

Result<std::vector<Token>> tokenize_assignments(std::string_view text) {
    static constexpr std::string_view spaces = " \t\r";
    std::vector<Token> tokens;
    std::ptrdiff_t open_brackets = 0;
    for (auto at = text.find_first_not_of(spaces); at != std::string_view::npos;) {
        const auto rest = text.substr(at);
        Token token{.kind = Kind::symbol, .column = at + 1};
        if (is_word_character(rest.front())) {
            token.kind = Kind::word;
            token.text = rest.substr(0, word_length(rest));
        } else if (rest.find_first_of("+-*/=") == 0) {
            token.text = rest.substr(0, rest.substr(1).starts_with('=') ? 2 : 1);
        } else if (rest.find_first_of("(),;\n") == 0) {
            token.text = rest.substr(0, 1);
        } else {
            return in_assignments(
                text, token.column,
                failure(ErrorCode::invalid_expression,
                        "{} is not understood; there are numbers, fields, + - * /, min and max",
                        in_quotes(rest.substr(0, rest.find_first_of(" \r\n")))));
        }
        at = text.find_first_not_of(spaces, at + token.text.size());
        open_brackets += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
        if (token.text != "\n" || open_brackets <= 0) {
            tokens.push_back(std::move(token));
        }
    }
    tokens.push_back({.kind = Kind::end, .column = text.size() + 1});
    return tokens;
}

Error at_column(std::size_t column, const Error& error) {
    return failure(in_expression(error.code), "where, column {}: {}", column, error.message);
}

Error in_assignments(std::string_view text, std::size_t column, const Error& error) {
    const auto before = text.substr(0, column - 1);
    const auto line = text.find('\n') == std::string_view::npos
                          ? ""
                          : fmt::format("line {}, ", std::ranges::count(before, '\n') + 1);
    return failure(in_expression(error.code), "update, {}column {}: {}", line,
                   column - (before.rfind('\n') + 1), error.message);
}

}  // namespace ecsd
