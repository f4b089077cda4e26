#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "base/nesting_limit.hpp"
#include "expressions/syntax/passage.hpp"
#include "expressions/syntax/syntax.hpp"

namespace ecsd::expressions {

/// Says whether a component has exactly this short name, which is then not the keyword `not`.
using IsComponent = std::function<bool(std::string_view)>;

/// Gives one condition, or at least one assignment or term. docs/reference/language.md has the
/// grammar.
Result<std::vector<Syntax>> parse(const Passage& passage, NestingLimit nesting,
                                  const IsComponent& is_component);

}  // namespace ecsd::expressions
