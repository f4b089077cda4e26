#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include <ecsd/parameter.hpp>
#include <ecsd/result.hpp>

#include "expressions/scope.hpp"
#include "expressions/typing/intervals.hpp"
#include "expressions/typing/sort.hpp"

namespace ecsd::expressions {

static_assert(std::numeric_limits<Exact>::digits >= 64, "it must hold every integer");

/// Decides whether arithmetic with a constant can be done in integers. Each promises less than
/// the one before.
enum class Wholeness : std::uint8_t { plain_digits, whole, fraction };

/// Of a decimal, however it is written. Only a magnitude below 2^64 is whole.
Wholeness wholeness_of(std::string_view word);
Wholeness wholeness_of(const Parameter& parameter);

/// Whether it is a decimal such as `7`, `-.5` or `1.5e-3`, or is `inf` or `nan`.
bool is_number_word(std::string_view word);

/// A constant as it was given: in the text, or as one value of a parameter. What it means depends
/// on where it stands. Errors say what it should have been, as in `is a number, and "x" is not`.
struct Literal {
    enum class Kind : std::uint8_t { word, text, number, truth, handle };

    Kind kind = Kind::word;
    std::string_view text{};
    Exact number = 0;
    Entity entity{};

    /// It views the parameter.
    static Literal of(const Parameter& parameter, std::size_t index);

    /// As a number, a bool or an enum's value. For a float it is rounded as a stored value would
    /// be, so that `x == 0.1` can hold.
    Result<Exact> as_number(const Sort& sort, Type type) const;
    Result<Entity> as_handle(const Scope& scope) const;
    Result<std::string_view> as_text() const;
};

}  // namespace ecsd::expressions
