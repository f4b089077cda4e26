#pragma once

#include <cstdint>
#include <string>

#include <sys/types.h>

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

}  // namespace bench
