#include "bench/harness/machine.hpp"

#include <cerrno>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>

namespace bench {
namespace {

/// The value in the first line of the form `key: value`.
std::optional<std::string> look_up(const std::string& path, std::string_view key) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        const auto value = line.find_first_not_of(" \t:", key.size());
        if (line.starts_with(key) && value != std::string::npos) {
            return line.substr(value);
        }
    }
    return std::nullopt;
}

/// Two threads of one physical core have the same list.
std::string siblings_of(int core) {
    const auto path =
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", core);
    return look_up(path, "").value_or(std::to_string(core));
}

}  // namespace

Cores choose_cores() {
    cpu_set_t allowed;
    if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        throw std::system_error(errno, std::generic_category(), "sched_getaffinity");
    }
    std::vector<int> cores;
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &allowed)) {
            cores.push_back(core);
        }
    }
    for (const int core : cores) {
        if (siblings_of(core) != siblings_of(cores.front())) {
            return {cores.front(), core, false};
        }
    }
    return {cores.front(), cores.back(), true};
}

void pin_to(int core) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    if (::sched_setaffinity(0, sizeof only, &only) != 0) {
        throw std::system_error(errno, std::generic_category(), "sched_setaffinity");
    }
}

std::string describe_machine() {
    utsname system{};
    ::uname(&system);
    const double memory_kib = std::stod(look_up("/proc/meminfo", "MemTotal").value_or("0"));
    return fmt::format("{}, {} logical cores, {:.0f} GiB, {} {}",
                       look_up("/proc/cpuinfo", "model name").value_or(system.machine),
                       std::thread::hardware_concurrency(), memory_kib / (1024 * 1024),
                       system.sysname, system.release);
}

std::uint64_t resident_bytes(pid_t process) {
    const auto kib = look_up(fmt::format("/proc/{}/status", process), "VmRSS");
    if (!kib) {
        throw std::runtime_error("cannot read a server's resident memory");
    }
    return std::stoull(*kib) * 1024;
}

}  // namespace bench
