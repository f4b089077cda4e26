#pragma once

#include <cstdint>

namespace ecsd::world {

/// Looks in on long work every so often, and may end it by throwing. The work counts its own
/// steps, so it reads no clock, and short work is never looked at.
class Overseer {
public:
    /// A step is a row or a byte, and so takes from a fraction of a nanosecond to some hundreds.
    static constexpr std::uint64_t steps_per_look = 65'536;

    Overseer() = default;
    Overseer(const Overseer&) = delete;
    Overseer& operator=(const Overseer&) = delete;

    /// Each step adds `weight` to the effort. Call it only where an exception does no harm.
    void note(std::uint64_t steps, std::uint64_t weight = 0) {
        effort_ += steps * weight;
        if (steps < steps_to_look_) [[likely]] {
            steps_to_look_ -= steps;
            return;
        }
        steps_to_look_ = steps_per_look;
        look();
    }

protected:
    ~Overseer() = default;

    std::uint64_t effort() const noexcept { return effort_; }

private:
    virtual void look() = 0;

    std::uint64_t steps_to_look_ = steps_per_look;
    std::uint64_t effort_ = 0;
};

}  // namespace ecsd::world
