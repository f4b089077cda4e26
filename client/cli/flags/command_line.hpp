#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ecsd/error.hpp>

#include "cli/flags/arguments.hpp"
#include "cli/flags/command_table.hpp"

namespace ecsd::cli {

/// What a command line says. It is read past any fault, since completion reads unfinished lines.
struct CommandLine {
    /// Null if there is none.
    const Command* command = nullptr;
    /// Without the flags whose values are bad. If the command is unknown, it is the first operand.
    Arguments arguments;
    /// The first reason why the line cannot be run.
    std::optional<Error> fault;
    /// The flag that the line ends with, if that still needs its value.
    const Flag* unfinished_flag = nullptr;
    /// Whether `--` has made all further words operands.
    bool flags_ended = false;
};

/// `words` does not include the program's name.
CommandLine read_command_line(const std::vector<std::string>& words);

}  // namespace ecsd::cli
