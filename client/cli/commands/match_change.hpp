#pragma once

#include <cstdint>
#include <string_view>

#include <ecsd/client.hpp>

#include "cli/flags/arguments.hpp"
#include "cli/terminal/output.hpp"

// What the commands share that change a filter's matches.
namespace ecsd::cli {

/// The filter of a command that changes every match. It refuses a filter that a slip could have
/// made, and the flags that need an ENTITY.
Result<Filter> filter_to_change(std::string_view command, const Arguments& arguments);

/// For a command that was given both.
Error entity_with_filter();

/// For `set` or `remove` with no filter and one operand. `operand` is what usage calls the others.
Error too_few_operands(std::string_view command, std::string_view operand);

/// Of an error in the first operand after a filter, which may be meant as an ENTITY.
Error with_entity_advice(Error error);

/// `{"updated":3}`, or `Updated 3 entities.`
void print_changed(std::string_view verb, std::uint64_t count, Output& output);

}  // namespace ecsd::cli
