#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "support/random.hpp"

namespace ecsd::test::simulation {

/// How often each thing that is worth testing has happened.
using Tally = std::map<std::string, std::uint64_t>;

/// What all parts of one run share: the source of every choice, and the record of what came of it.
struct Trace {
    explicit Trace(std::uint64_t seed) : random(seed) {}

    void count(const std::string& event, bool has_happened = true) {
        if (has_happened) {
            ++tally[event];
            mix(event);
        }
    }

    void mix(std::string_view bytes) {
        digest = digest * 31 + std::hash<std::string_view>{}(bytes);
    }

    Random random;
    Tally tally;
    /// Of every event, every message that has no real time in it, and every directory, in order.
    std::uint64_t digest = 0;
};

}  // namespace ecsd::test::simulation
