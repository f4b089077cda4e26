#pragma once

#include <chrono>

#include "journal/files/format.hpp"

namespace ecsd::test {

/// Time that passes only when a test says so. Set `wall` by itself to make it jump.
struct FakeClock {
    WallTime wall{std::chrono::sys_days{std::chrono::year{2030} / 1 / 1}};
    std::chrono::steady_clock::time_point steady;
    /// How far `steady` moves on each time that a test server's journal reads it.
    std::chrono::microseconds each_reading{};

    void advance(std::chrono::microseconds time) {
        wall += time;
        steady += time;
    }
};

}  // namespace ecsd::test
