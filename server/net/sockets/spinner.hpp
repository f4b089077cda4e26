#pragma once

#include <algorithm>
#include <chrono>

namespace ecsd::net {

/// Looks for work for a moment before the thread sleeps.
///
/// Waking a sleeping core costs more than a small request does, and the client pays part of that.
/// A spin that finds nothing is wasted, so each doubles the number of waits that go without one.
class Spinner {
public:
    static constexpr std::chrono::microseconds longest_spin{100};
    static constexpr unsigned most_waits_passed = 64;

    /// Calls `poll` until it is true, and says whether it was. If not, sleep.
    template <class Poll, class Now>
    bool spin(const Poll& poll, const Now& now) {
        if (waits_to_pass_ > 0) {
            --waits_to_pass_;
            return false;
        }
        for (const auto end = now() + longest_spin; now() < end;) {
            if (poll()) {
                penalty_ /= 2;
                return true;
            }
        }
        waits_to_pass_ = penalty_;
        penalty_ = std::clamp(2 * penalty_, 1U, most_waits_passed);
        return false;
    }

private:
    unsigned waits_to_pass_ = 0;
    unsigned penalty_ = 0;
};

}  // namespace ecsd::net
