#pragma once

#include <cstdint>
#include <vector>

#include <ecsd/result.hpp>

#include "expressions/scope.hpp"
#include "expressions/syntax/passage.hpp"
#include "expressions/syntax/syntax.hpp"
#include "expressions/typing/sort.hpp"

namespace ecsd::expressions {

/// A node that waits for its constants. Typing leaves them out, so that one typed tree serves
/// every request that differs only in its parameters' values.
struct Blank {
    /// A `constant`, `per_target`, `within` or `one_of`.
    std::uint32_t node = 0;
    Sort sort;
    /// Words, texts in quotes and parameters. Only a `one_of` has other than one.
    std::vector<Syntax> literals;
    /// For a `constant`: which value of its parameter, if that is a vector.
    std::uint32_t part = 0;
    /// It may be assigned, so an enum must allow it.
    bool is_stored = false;

    /// Whether it can be filled in another way for the next request.
    bool varies() const;

    /// `scope` must have parameters of the forms that the expression was typed with.
    Result<void> fill(Expression& expression, const Passage& passage, const Scope& scope) const;
};

/// An expression that is typed, and still to be filled in.
struct Form {
    Expression expression;
    std::vector<Blank> blanks;
};

}  // namespace ecsd::expressions
