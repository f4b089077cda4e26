#pragma once

#include <chrono>

#include "world/storage/deadlines.hpp"

namespace ecsd::commands {

using world::WorldTime;

/// The time by which a world's entities expire. As it stands it counts from its own making.
class WorldClock {
public:
    virtual ~WorldClock() = default;

    virtual WorldTime now() const {
        return std::chrono::duration_cast<WorldTime>(std::chrono::steady_clock::now() - made_);
    }

    /// False for a past world, in which nothing expires by itself.
    virtual bool is_live() const { return true; }

private:
    std::chrono::steady_clock::time_point made_ = std::chrono::steady_clock::now();
};

}  // namespace ecsd::commands
