#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cli/flags/command_table.hpp"

namespace ecsd::cli {

/// What belongs at the cursor of an unfinished command line.
struct TypedLine {
    enum class Wanted { nothing, command, flag, value };

    Wanted wanted = Wanted::nothing;
    /// Null if the line has none yet.
    const Command* command = nullptr;
    /// For a value: what the usage calls it, such as `ENTITY`, `A,B` or `null|keep`.
    std::string_view placeholder{};
    /// What there is of it so far, without quotes or a `--flag=`.
    std::string text{};
    /// The flags of the whole line. Those with a bad value are left out.
    Arguments arguments{};
};

/// Takes a line as the shell shows it, on either side of the cursor. Quotes, backslashes and `~/`
/// have their usual meaning. Nothing else is expanded, and nothing is run.
TypedLine read_typed_line(std::string_view before, std::string_view after);

}  // namespace ecsd::cli
