#pragma once

#include <string_view>

namespace ecsd {

/// What `--help` says about a command, apart from its flags.
struct CommandHelp {
    const char* name;
    const char* summary;
    const char* footer;
};

/// The daemon's is under the name `ecsd`.
const CommandHelp& help_for(std::string_view command);

}  // namespace ecsd
