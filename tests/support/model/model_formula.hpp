#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "support/model/model_where.hpp"

// The arithmetic of docs/reference/updates.md, one number at a time. It shares no code with the
// server's.

namespace ecsd::model {

struct Formula {
    enum class Kind : std::uint8_t {
        field,
        constant,
        negation,
        plus,
        minus,
        times,
        over,
        min,
        max
    };

    Kind kind = Kind::field;
    std::vector<Formula> children;
    std::uint32_t component = 0;
    Field field;
    /// As it is written.
    std::string constant;
};

struct Statement {
    /// A field.
    Formula target;
    Formula value;
};

std::set<std::uint32_t> components_in(const std::vector<Statement>& statements);

/// The entity must have the components.
void carry_out(const Statement& statement, Values& values);

}  // namespace ecsd::model
