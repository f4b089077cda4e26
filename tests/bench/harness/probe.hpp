#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <vector>

#include <sched.h>

#include "bench/harness/system_calls.hpp"
#include "bench/harness/timing.hpp"

namespace bench {

inline constexpr std::chrono::microseconds probe_gap{200};

/// Runs `work` on a thread that gives way at once to this one, with which it shares a core.
/// Meanwhile it calls `probe`, which times a small request, and gives the delays in milliseconds.
inline std::vector<double> probe_during(const std::function<Seconds()>& probe,
                                        const std::function<void()>& work) {
    std::vector<double> delays;
    auto working = std::async(std::launch::async, [&] {
        const sched_param none{};
        checked(::sched_setscheduler(0, SCHED_IDLE, &none), "sched_setscheduler");
        work();
    });
    do {
        // A pause would also have delayed the requests that were due while it lasted.
        auto delay = probe();
        do {
            delays.push_back(in_milliseconds(delay));
            delay -= probe_gap;
        } while (delay >= probe_gap);
    } while (working.wait_for(probe_gap) != std::future_status::ready);
    working.get();
    return delays;
}

}  // namespace bench
