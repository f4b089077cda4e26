#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/text.hpp"
#include "expressions/expression.hpp"

namespace ecsd::expressions {

struct Function {
    enum class Family : std::uint8_t {
        /// It works on each number of a vector.
        each_number,
        /// It takes vectors.
        geometry,
        choice,
        length,
        test,
        /// It gives a handle.
        search,
        aggregate,
    };

    std::string_view name;
    /// As a message shows them.
    std::string_view arguments;
    std::uint8_t arity;
    Family family;
    Op op;
};

/// `clamp` is a `min` of a `max`, and `distance` is the `length` of a difference.
inline constexpr auto functions = [] {
    using enum Function::Family;
    return std::to_array<Function>({
        {"abs", "x", 1, each_number, Op::abs},
        {"sqrt", "x", 1, each_number, Op::sqrt},
        {"floor", "x", 1, each_number, Op::floor},
        {"ceil", "x", 1, each_number, Op::ceil},
        {"round", "x", 1, each_number, Op::round},
        {"min", "a, b", 2, each_number, Op::min},
        {"max", "a, b", 2, each_number, Op::max},
        {"clamp", "x, low, high", 3, each_number, Op::min},
        {"length", "vector", 1, geometry, Op::length},
        {"distance", "a, b", 2, geometry, Op::length},
        {"dot", "a, b", 2, geometry, Op::dot},
        {"normalize", "vector", 1, geometry, Op::normalize},
        {"if", "test, a, b", 3, choice, Op::choose},
        {"len", "collection", 1, length, Op::read},
        {"starts_with", "text, prefix", 2, test, Op::starts_with},
        {"alive", "handle", 1, test, Op::alive},
        {"under", "field, handle", 2, test, Op::under},
        {"nearest", "vector, radius, test", 3, search, Op::nearest},
        {"nearest", "vector, radius", 2, search, Op::nearest},
        {"count", "", 0, aggregate, Op::count},
        {"count", "x", 1, aggregate, Op::count},
        {"sum", "x", 1, aggregate, Op::sum},
        {"min", "x", 1, aggregate, Op::least},
        {"max", "x", 1, aggregate, Op::greatest},
        {"avg", "x", 1, aggregate, Op::average},
    });
}();

/// Null if there is none with this name, in any letter case, and this many arguments.
inline const Function* find_function(std::string_view name, std::size_t arity) {
    for (const Function& function : functions) {
        if (function.arity == arity && equal_ignoring_case(function.name, name)) {
            return &function;
        }
    }
    return nullptr;
}

}  // namespace ecsd::expressions
