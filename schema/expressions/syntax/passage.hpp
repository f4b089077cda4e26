#pragma once

#include <cstdint>
#include <string_view>

#include <ecsd/error.hpp>

#include "expressions/expression.hpp"

namespace ecsd::expressions {

/// What a text is for, which decides how it starts and ends.
enum class Role : std::uint8_t {
    condition,
    update_of_matches,
    /// Only here can a parameter have a value for each target.
    update_of_list,
    order,
    groups,
    aggregates,
};

/// A text in the language, as a client sent it.
struct Passage {
    Role role;
    std::string_view text;

    bool is_update() const {
        return role == Role::update_of_matches || role == Role::update_of_list;
    }

    /// Such as `where` or `update`.
    std::string_view label() const;

    std::string_view operator[](Span span) const {
        return text.substr(span.begin, span.end - span.begin);
    }

    /// Adds the label, the line if there are several, and the column.
    Error at(Span span, const Error& error) const;
};

}  // namespace ecsd::expressions
