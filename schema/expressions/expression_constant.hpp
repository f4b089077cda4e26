#pragma once

#include "expressions/expression.hpp"
#include "expressions/expression_lexer.hpp"

namespace ecsd {

/// The values of a field that stand in `comparison` to a constant, which is read as the field's
/// type asks: a number, a boolean, an enum's value or an entity.
Result<Interval> interval_for(const Field& field, Comparison comparison, const Token& constant,
                              const EntityByName& entity_by_name);

}  // namespace ecsd
