#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "cli/flags/command_table.hpp"
#include "notation/operand_text.hpp"

namespace ecsd::cli {

/// Checks what was given for a flag, which may be nothing, and puts it in its member.
Result<void> store_flag(const Flag& flag, std::span<const std::string> values,
                        Arguments& arguments);

}  // namespace ecsd::cli
