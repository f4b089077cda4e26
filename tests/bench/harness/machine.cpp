#include "bench/harness/machine.hpp"

#include <cerrno>
#include <chrono>
#include <ctime>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "bench/harness/system_calls.hpp"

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

Seconds read_clock(clockid_t clock) {
    timespec time{};
    checked(::clock_gettime(clock, &time), "clock_gettime");
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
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

std::uint64_t peak_resident_bytes(pid_t process) {
    const auto kib = look_up(fmt::format("/proc/{}/status", process), "VmHWM");
    return std::stoull(kib.value_or("0")) * 1024;
}

Seconds thread_time() {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

// While another process runs, its clock may be a whole tick of the scheduler behind.
Seconds processor_time(pid_t process) {
    const auto status = fmt::format("/proc/{}/status", process);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    do {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error("a server has stayed busy for a minute with nothing to do");
        }
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    } while (look_up(status, "State").value_or("").starts_with('R'));
    clockid_t clock{};
    if (const int error = ::clock_getcpuclockid(process, &clock); error != 0) {
        throw std::system_error(error, std::generic_category(), "clock_getcpuclockid");
    }
    return read_clock(clock);
}

Seconds time_with_children(pid_t process) {
    constexpr int fields_before_times = 11;
    const auto line = look_up(fmt::format("/proc/{}/stat", process), "").value();
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    std::istream_iterator<std::string> field(fields);
    std::advance(field, fields_before_times);
    double ticks = 0;
    for (int i = 0; i < 4; ++i) {
        ticks += std::stod(*field++);
    }
    return Seconds{ticks / static_cast<double>(::sysconf(_SC_CLK_TCK))};
}

}  // namespace bench
