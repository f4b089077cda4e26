#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace ecsd::log {

using Instant = std::chrono::steady_clock::time_point;

/// `burst` lines at once, then one every `interval`.
struct Rate {
    std::int64_t burst = 0;
    std::chrono::nanoseconds interval{};
};

/// Starts full. Its whole state is the time at which it will be full again, so it needs no
/// refilling, and one that is full can be forgotten.
class TokenBucket {
public:
    bool has_token(Rate rate, Instant now) const {
        return rate.burst > 0 && std::max(full_at_, now) - now <= (rate.burst - 1) * rate.interval;
    }
    void take(Rate rate, Instant now) { full_at_ = std::max(full_at_, now) + rate.interval; }

    Instant full_at() const { return full_at_; }

private:
    Instant full_at_ = Instant::min();
};

}  // namespace ecsd::log
