#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "cli/flags/command_table.hpp"
#include "notation/operand_text.hpp"

namespace ecsd::cli {

bool may_repeat(const Flag& flag);

/// Checks a flag's value, and puts it in its member. A flag that takes no value has `true`.
Result<void> store_flag(const Flag& flag, const std::string& value, Arguments& arguments);

}  // namespace ecsd::cli
