#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "support/daemon/process.hpp"

namespace bench {

/// Sets the clocks of a daemon that is started with `variables`.
class HurriedClock {
public:
    HurriedClock();
    HurriedClock(const HurriedClock&) = delete;
    HurriedClock& operator=(const HurriedClock&) = delete;
    ~HurriedClock();

    std::vector<std::string> variables() const;

    /// Afterwards, at least this long has passed for the daemon since this clock was made.
    void advance_to(std::chrono::nanoseconds time);

private:
    ecsd::test::TemporaryDirectory folder_;
    std::string path_;
    std::atomic<std::int64_t>* lead_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace bench
