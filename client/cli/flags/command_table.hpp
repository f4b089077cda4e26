#pragma once

#include <cstddef>
#include <limits>
#include <string_view>
#include <variant>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "cli/flags/arguments.hpp"
#include "cli/terminal/output.hpp"

namespace ecsd::cli {

struct Flag {
    /// The member's type decides how the value is read. A vector's flag may be repeated.
    using Member = std::variant<
        bool Arguments::*, std::string Arguments::*, std::vector<std::string> Arguments::*,
        std::optional<std::uint64_t> Arguments::*, std::optional<std::int64_t> Arguments::*,
        std::optional<std::chrono::microseconds> Arguments::*,
        std::optional<std::chrono::milliseconds> Arguments::*,
        std::optional<WorldPosition> Arguments::*, Arguments::Choice Arguments::*>;

    std::string_view name;
    /// As help shows it. For a choice: the choices, with `|` between them.
    std::string_view value;
    Member member;
    std::string_view help;
};

struct Operands {
    static constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

    std::string_view spelling;
    std::size_t least = 0;
    std::size_t most = 0;
};

/// All that the parser and the help know of a command.
struct Command {
    std::string_view name;
    Operands operands;
    std::string_view summary;
    std::vector<Flag> flags;
    /// Each without the program's name.
    std::vector<std::string_view> examples;
    Result<void> (*run)(const Arguments&, Output&);
    /// It prints only after it has changed the world.
    bool reports_change = false;
};

const std::vector<Command>& commands();

/// Accepted before or after any command.
const std::vector<Flag>& global_flags();

}  // namespace ecsd::cli
