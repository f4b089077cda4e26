#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "expressions/expression.hpp"
#include "expressions/typing/literals.hpp"

namespace ecsd::expressions {

/// Arithmetic that is all done in one type: an assignment, a side of a comparison, a key, or the
/// argument of an aggregate. That type is known only when all of it has been seen.
class Computation {
public:
    void add_node(std::size_t index) { nodes_.push_back(static_cast<std::uint32_t>(index)); }

    void note_field(Type type) {
        has_field_ = true;
        all_float32_ = all_float32_ && type == Type::float32;
        all_integer_ = all_integer_ && type == Type::integer;
    }
    void note_constant(Wholeness wholeness) { least_whole_ = std::max(least_whole_, wholeness); }

    void note(Op op) {
        divides_ = divides_ || op == Op::divide;
        if (op == Op::sqrt || op == Op::length || op == Op::normalize) {
            note_constant(Wholeness::fraction);
        }
    }

    bool has_field() const { return has_field_; }

    Type type() const {
        if (has_field_ && all_float32_) {
            return Type::float32;
        }
        // Only where there is a division does it matter whether 2 is written as 2.0.
        const auto allowed = divides_ ? Wholeness::plain_digits : Wholeness::whole;
        return all_integer_ && least_whole_ <= allowed ? Type::integer : Type::float64;
    }

    void settle(Expression& expression) const {
        for (const Type chosen = type(); const auto index : nodes_) {
            expression[index].type = chosen;
        }
    }

private:
    std::vector<std::uint32_t> nodes_;
    bool has_field_ = false;
    bool all_float32_ = true;
    bool all_integer_ = true;
    bool divides_ = false;
    Wholeness least_whole_ = Wholeness::plain_digits;
};

}  // namespace ecsd::expressions
