#pragma once

#include <optional>
#include <string>

namespace bench {

/// Another project's program that is installed here.
struct Program {
    std::string name;
    std::string path;
    std::string version;
};

/// The first `command` on the path whose `--version` starts with `name`. That tells Redis from
/// Valkey, which installs a `redis-server` too. A command with a slash is not looked up.
std::optional<Program> find_program(const std::string& name, const std::string& command);

/// A Python module, if this interpreter can import it.
std::optional<Program> find_module(const std::string& name, const std::string& module,
                                   const std::string& python);

}  // namespace bench
