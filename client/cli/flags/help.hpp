#pragma once

#include <string>

#include "cli/flags/command_table.hpp"

namespace ecsd::cli {

/// `ecsctl set [FLAGS] ENTITY VALUE...`
std::string usage(const Command& command);

/// A page for one command or, given null, for the program.
std::string help_page(const Command* command);

}  // namespace ecsd::cli
