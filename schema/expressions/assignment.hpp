#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "expressions/expression.hpp"

// The assignments of an `Update`, with every name resolved. docs/reference/updates.md defines what
// they compute. The numbers of these enums are stored in journals.

namespace ecsd {

/// The type in which all of one assignment is computed.
enum class Arithmetic : std::uint8_t { integer = 0, float32 = 1, float64 = 2 };

struct Term {
    enum class Kind : std::uint8_t {
        field = 0,
        constant = 1,
        negate = 2,
        add = 3,
        subtract = 4,
        multiply = 5,
        divide = 6,
        min = 7,
        max = 8,
    };

    Kind kind = Kind::field;
    Operand field{};
    /// The bytes of a `uint64`, a `float` or a `double`, as the assignment's arithmetic asks.
    std::uint64_t constant = 0;

    /// How many values it takes off the stack, before it puts one on. For a kind that is unknown,
    /// that is more than any stack holds.
    unsigned arity() const {
        switch (kind) {
            case Kind::field:
            case Kind::constant:
                return 0;
            case Kind::negate:
                return 1;
            case Kind::add:
            case Kind::subtract:
            case Kind::multiply:
            case Kind::divide:
            case Kind::min:
            case Kind::max:
                return 2;
        }
        return std::numeric_limits<unsigned>::max();
    }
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
