#pragma once

#include <memory>

#include "flags/flag_types.hpp"
#include "flags/options.hpp"

namespace ecsd {

/// The flags of `replay` that it shares with a live server are in this group.
inline constexpr const char* serve_group = "With --serve";

/// The very options that a command's flags write to.
using Chosen = std::shared_ptr<Invocation>;

/// The commands that read a data directory. Parsing sets `chosen` if one of them is given.
void add_commands(CLI::App& app, Chosen& chosen);

}  // namespace ecsd
