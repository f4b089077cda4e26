#pragma once

#include <span>

#include <ecsd/result.hpp>

#include "cli/flags/command_table.hpp"

namespace ecsd::cli {

struct Invocation {
    /// Null if there was none. Unless help or the version is wanted, its operands are all there.
    const Command* command = nullptr;
    Arguments arguments;
};

/// `words` does not include the program's name.
Result<Invocation> parse_command_line(std::span<char* const> words);

}  // namespace ecsd::cli
