#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "expressions/expression.hpp"

namespace ecsd {

struct Token {
    enum class Kind : std::uint8_t {
        /// A name, a path, a number or a handle.
        word,
        /// Text in single or double quotes. `text` has the quotes and escapes taken out.
        quoted,
        comparison,
        /// `&&`, `||` and `!`. Their spelled-out forms are words.
        conjunction,
        disjunction,
        negation,
        open,
        close,
        /// In assignments, all but words: an operator, a bracket, `,`, `;` or a line break.
        symbol,
        end,
    };

    Kind kind = Kind::end;
    std::string text;
    /// From 1, in bytes.
    std::size_t column = 0;
    Comparison comparison = Comparison::equal;
    /// A word that was written as `len(text)`.
    bool is_length = false;
};

inline bool starts_like_a_number(std::string_view text) {
    return text.find_first_of("+-.0123456789") == 0;
}

/// The last token is always `end`.
Result<std::vector<Token>> tokenize(std::string_view text);

/// The same for an update, where a sign is never the start of a word. A token's column counts from
/// the start of the text. Line breaks within brackets are left out.
Result<std::vector<Token>> tokenize_assignments(std::string_view text);

/// Adds the place to an error in an expression.
Error at_column(std::size_t column, const Error& error);
Error in_assignments(std::string_view text, std::size_t column, const Error& error);

}  // namespace ecsd
