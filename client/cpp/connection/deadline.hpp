#pragma once

#include <algorithm>
#include <chrono>

namespace ecsd::detail {

class Deadline {
public:
    explicit Deadline(std::chrono::milliseconds timeout)
        : end_(Clock::now() + std::clamp(timeout, std::chrono::milliseconds::zero(), for_ever)) {}

    /// Rounded up, so zero only once it has passed.
    std::chrono::milliseconds left() const {
        return std::max(std::chrono::ceil<std::chrono::milliseconds>(end_ - Clock::now()),
                        std::chrono::milliseconds::zero());
    }

    bool passed() const { return Clock::now() >= end_; }

private:
    using Clock = std::chrono::steady_clock;

    /// Short enough that the clock's nanoseconds do not overflow.
    static constexpr std::chrono::milliseconds for_ever = std::chrono::years(100);

    Clock::time_point end_;
};

}  // namespace ecsd::detail
