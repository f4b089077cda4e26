#include "redis_trails.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace bench {

Seconds RedisTrails::push() {
    return server_.play(RespScript::pushes(model_, pipeline_.entities_per_write), pipeline_.depth);
}

Seconds RedisTrails::read_all() {
    return server_.play(RespScript::ranges(model_, pipeline_.entities_per_write), pipeline_.depth);
}

std::string RedisTrails::tune_push() {
    constexpr Pipeline choices[] = {{100, 4},  {100, 32},   {1000, 1},
                                    {1000, 4}, {10'000, 1}, {10'000, 4}};
    Seconds best_time = Seconds::max();
    Pipeline best = pipeline_;
    for (const auto& choice : choices) {
        pipeline_ = choice;
        if (const auto time = std::min({push(), push(), push()}); time < best_time) {
            best_time = time;
            best = choice;
        }
    }
    pipeline_ = best;
    return fmt::format("RPUSH+LTRIM for {} keys a write, {} in flight, the best of {} settings",
                       best.entities_per_write, best.depth, std::size(choices));
}

}  // namespace bench
