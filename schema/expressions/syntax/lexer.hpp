#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "expressions/syntax/passage.hpp"

namespace ecsd::expressions {

struct Token {
    enum class Kind : std::uint8_t {
        /// A name, a path, a keyword, a handle, or a number with no sign.
        word,
        /// `text` has the quotes and escapes taken out.
        quoted,
        /// `text` is what follows the `$` or the `@`.
        parameter,
        property,
        /// An operator or a bracket. In an update, a line break outside brackets is one too.
        symbol,
        end,
    };

    Kind kind = Kind::end;
    std::string text;
    Span span;
};

inline bool starts_like_a_number(std::string_view text) {
    return text.substr(0, 1).find_first_of("+-.0123456789") == 0;
}

/// `inf`, `infinity` or `nan`, in any letter case.
bool names_a_number(std::string_view word);

/// The last token is always `end`.
Result<std::vector<Token>> tokenize(const Passage& passage);

}  // namespace ecsd::expressions
