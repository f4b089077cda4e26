#pragma once

#include <cstdint>
#include <string>

#include <sys/types.h>

#include "bench/harness/timing.hpp"

namespace bench {

struct Cores {
    int client;
    int servers;
    /// This process may use only one physical core.
    bool shared;
};

Cores choose_cores();

/// Confines this process to one core. Processes that it starts afterwards inherit that.
void pin_to(int core);

std::string describe_machine();

std::uint64_t resident_bytes(pid_t process);
/// The most that it has had so far, or 0 once it has ended.
std::uint64_t peak_resident_bytes(pid_t process);

/// The processor time that this thread has used.
Seconds thread_time();
/// The same for a process, once it has gone to sleep.
Seconds processor_time(pid_t process);
/// The same at any time, to within 10 ms, with that of its children that have ended.
Seconds time_with_children(pid_t process);

/// What a process spends on `work`, with all that it does afterwards before it sleeps.
template <class Work>
Seconds processor_time_of(pid_t process, const Work& work) {
    const auto before = processor_time(process);
    work();
    return processor_time(process) - before;
}

}  // namespace bench
