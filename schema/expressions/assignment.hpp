#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "expressions/expression.hpp"

// The assignments of an `Update`, with every name resolved. docs/reference/updates.md defines what
// they compute. The numbers of these enums are stored in journals.

namespace ecsd {

/// The type in which all of one assignment is computed.
enum class Arithmetic : std::uint8_t { integer, float32, float64 };

struct Term {
    enum class Kind : std::uint8_t {
        field,
        constant,
        negate,
        add,
        subtract,
        multiply,
        divide,
        min,
        max,
    };

    Kind kind = Kind::field;
    Operand field{};
    /// The bytes of a `uint64`, a `float` or a `double`, as the assignment's arithmetic asks.
    std::uint64_t constant = 0;

    /// How many values it takes off the stack, before it puts one on.
    unsigned arity() const { return kind > Kind::negate ? 2 : kind == Kind::negate ? 1 : 0; }
};

struct Assignment {
    Operand target;
    Arithmetic arithmetic = Arithmetic::integer;
    /// The value, in postfix order. `a += b` is kept as `a = a + b`.
    std::vector<Term> terms;
};

/// Gives at least one. An error gives the line and column at which the text went wrong.
Result<std::vector<Assignment>> parse_assignments(std::string_view text, const Catalog& catalog,
                                                  NestingLimit nesting = {max_expression_depth});

/// All that are read or written, in ascending order and each once.
std::vector<ComponentId> components_of(std::span<const Assignment> assignments);
/// The same, of those that are written.
std::vector<ComponentId> written_by(std::span<const Assignment> assignments);

}  // namespace ecsd
