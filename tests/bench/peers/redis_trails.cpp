#include "bench/peers/redis_trails.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "bench/peers/resp_script.hpp"

namespace bench {

Seconds RedisTrails::push() {
    return server_.play(resp::pushes(model_, pace_.per_request), pace_);
}

Seconds RedisTrails::read_all() {
    return server_.play(resp::ranges(model_, pace_.per_request), pace_);
}

std::string RedisTrails::tune_push() {
    constexpr Pace choices[] = {{100, 4},  {100, 32},   {1000, 1},
                                {1000, 4}, {10'000, 1}, {10'000, 4}};
    Seconds best_time = Seconds::max();
    Pace best = pace_;
    for (const auto& choice : choices) {
        pace_ = choice;
        if (const auto time = std::min(push(), push()); time < best_time) {
            best_time = time;
            best = choice;
        }
    }
    pace_ = best;
    return fmt::format("RPUSH+LTRIM for {} keys a write, {} in flight, the best of {} settings",
                       best.per_request, best.depth, std::size(choices));
}

}  // namespace bench
