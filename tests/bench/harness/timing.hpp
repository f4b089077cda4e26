#pragma once

#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bench {

using Seconds = std::chrono::duration<double>;

template <class Work>
Seconds time_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::steady_clock::now() - start;
}

/// The mean of the times that `timed` gives. It is called until they add up to enough for one
/// sample, so that a quick peer's sample is not too short, nor a slow one's too long.
template <class Timed>
Seconds mean_time(const Timed& timed) {
    constexpr std::chrono::milliseconds enough{30};
    constexpr int most_calls = 50;
    Seconds total{};
    int calls = 0;
    for (; total < enough && calls < most_calls; ++calls) {
        total += timed();
    }
    return total / calls;
}

inline double millions_a_second(std::size_t count, Seconds time) {
    return static_cast<double>(count) / time.count() / 1e6;
}

inline double thousands_a_second(std::size_t count, Seconds time) {
    return 1000 * millions_a_second(count, time);
}

inline double in_milliseconds(Seconds time) {
    return time.count() * 1e3;
}

inline double in_microseconds(Seconds time) {
    return time.count() * 1e6;
}

inline void check_answer(bool right, std::string_view peer) {
    if (!right) {
        throw std::runtime_error(std::string(peer) + " gave a wrong answer");
    }
}

}  // namespace bench
