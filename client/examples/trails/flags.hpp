#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "characters.hpp"

namespace trails {

struct Flags {
    std::string server;
    std::vector<Kind> kinds;
    std::uint32_t count = 100;
    std::uint32_t length = 32;
    float distance = 1;
    std::uint32_t seed = 1;
    bool same_paths = false;
    std::uint32_t tick_rate = 60;
    std::optional<std::uint32_t> ticks;
};

/// Ends the program after `--help`, or with status 2 after a wrong flag.
Flags parse_flags(int argc, char** argv);

}  // namespace trails
