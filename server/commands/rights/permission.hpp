#pragma once

#include <string_view>

#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "commands/context.hpp"
#include "query/vocabulary.hpp"

// The rights that depend on what a command holds. Those that every command of a kind needs are in
// the command table.
namespace ecsd::commands {

/// `what` is a noun, such as `a time to live`.
Result<void> check_right(const Context& context, access::Right right, std::string_view what);

/// For a command that finds an entity by its name, or tests or gives a name.
inline Result<void> check_names_right(const Context& context) {
    return check_right(context, access::Right::names, "the use of names");
}

/// The token must be able to read the component, since the refusal names it.
Result<void> check_writable(const Context& context, const Component& component);

/// Checks the use of `@name`, and all that is assigned to. The trees must have been compiled with
/// the token's sight.
Result<void> check_trees(const Context& context, query::Nodes trees);

}  // namespace ecsd::commands
