#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "expressions/expression.hpp"

namespace ecsd::expressions {

/// What a text says, before any of its names is looked up. It is no deeper than the text's nesting
/// makes it, since a series such as `a + b + c` is one node.
struct Syntax {
    enum class Kind : std::uint8_t {
        // As tokens are, except that a number has its sign.
        word,
        quoted,
        parameter,
        property,

        /// Never parsed. It stands for the element, or its field `text`, in `Bag contains 7`.
        element,
        /// `handle->what`.
        through,
        /// `text(children)`.
        call,
        /// `(a, b)`, or `()`.
        tuple,
        minus,
        /// Each child but the first is joined to those before it by its own `joiner`.
        arithmetic,
        logic,
        negation,
        comparison,
        contains,
        one_of,

        /// A field, then its value. The value's `joiner` is `add` for `+=`, and `assign` for `=`.
        assignment,
        /// One of a list, with its `as` name in `text`. In an order, `joiner` is its direction.
        term,
    };

    Kind kind = Kind::word;
    std::string text;
    Span span;
    std::vector<Syntax> children{};
    Op joiner = Op::assign;
    Comparison comparison = Comparison::equal;
    bool is_bracketed = false;
};

}  // namespace ecsd::expressions
