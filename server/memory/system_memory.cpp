#include "memory/system_memory.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string_view>
#include <tuple>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.hpp"
#include "memory/memory_limit.hpp"

namespace ecsd::memory {
namespace {

namespace fs = std::filesystem;

/// Code, stacks and the like: the pages that they touch, and the addresses that they take.
constexpr std::uint64_t resident_overhead_bytes = 16 * mebibyte;
constexpr std::uint64_t mapped_overhead_bytes = 96 * mebibyte;

/// Version 1 has no word for no limit, and gives a number near 2^63.
constexpr std::uint64_t least_endless_bytes = unlimited;

bool names_memory(const std::string& list) {
    return ("," + list + ",").find(",memory,") != std::string::npos;
}

/// From lines such as `0::/a/b`, for version 2, and `4:cpu,memory:/a/b`.
std::optional<fs::path> own_cgroup(const fs::path& root, bool is_version_2) {
    std::ifstream file(root / "proc/self/cgroup");
    std::string number;
    std::string controllers;
    std::string path;
    while (std::getline(file, number, ':') && std::getline(file, controllers, ':') &&
           std::getline(file, path)) {
        if (is_version_2 ? controllers.empty() : names_memory(controllers)) {
            return path;
        }
    }
    return std::nullopt;
}

/// The table of mounts writes a space as `\040`.
fs::path unescaped(std::string text) {
    for (auto at = text.find('\\'); at != std::string::npos && at + 3 < text.size();
         at = text.find('\\', at + 1)) {
        const auto digit = [&](std::size_t place) { return text[at + place] - '0'; };
        text.replace(at, 4, 1, static_cast<char>(digit(1) * 64 + digit(2) * 8 + digit(3)));
    }
    return text;
}

std::uint64_t tightest_along(fs::path directory, const fs::path& below, const char* name) {
    const auto read = [&] {
        std::uint64_t bytes = 0;
        return std::ifstream(directory / name) >> bytes ? bytes : least_endless_bytes;
    };
    auto tightest = read();
    for (const auto& step : below) {
        if (step == "..") {
            break;  // The process is outside what the mount shows.
        }
        directory /= step;
        tightest = std::min(tightest, read());
    }
    return tightest;
}

std::optional<std::uint64_t> resource_limit(decltype(RLIMIT_AS) resource) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return std::nullopt;
    }
    return limit.rlim_cur;
}

}  // namespace

std::optional<std::uint64_t> cgroup_limit(const fs::path& root) {
    auto tightest = least_endless_bytes;
    std::ifstream mounts(root / "proc/self/mountinfo");
    for (std::string line; std::getline(mounts, line);) {
        // ID PARENT DEVICE SHOWN-PATH MOUNT-POINT ... - TYPE SOURCE OPTIONS
        std::istringstream stream(line);
        const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
        constexpr std::size_t least_words = 10;
        if (words.size() < least_words) {
            continue;
        }
        const auto& type = words[words.size() - 3];
        const bool is_version_2 = type == "cgroup2";
        if (!is_version_2 && !(type == "cgroup" && names_memory(words.back()))) {
            continue;
        }
        if (const auto own = own_cgroup(root, is_version_2)) {
            const auto along = [&](const char* name) {
                return tightest_along(root / unescaped(words[4]).relative_path(),
                                      own->lexically_relative(unescaped(words[3])), name);
            };
            // Past `memory.high` the kernel kills nothing, but throttles the process to a crawl.
            tightest = std::min(tightest, is_version_2
                                              ? std::min(along("memory.max"), along("memory.high"))
                                              : along("memory.limit_in_bytes"));
        }
    }
    return tightest < least_endless_bytes ? std::optional{tightest} : std::nullopt;
}

SystemMemory SystemMemory::read() {
    return {static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
            cgroup_limit("/"), resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)};
}

SafeLimit safe_limit(const SystemMemory& system) {
    SafeLimit safest{unlimited};
    const auto consider = [&](std::optional<std::uint64_t> bytes, const char* name,
                              std::uint64_t overhead, std::uint64_t parts) {
        const auto usable = bytes ? (*bytes - std::min(*bytes, overhead)) / parts : unlimited;
        if (usable < safest.bytes) {
            safest = {usable, fmt::format("{} of {}", name, byte_size(*bytes))};
        }
    };
    // A snapshot's process shares the cgroup and the machine, but has resource limits of its own.
    constexpr auto alone = MemoryLimit::peak_factor;
    consider(system.physical_bytes, "the machine's memory", resident_overhead_bytes, alone + 1);
    consider(system.cgroup_bytes, "the cgroup's limit", resident_overhead_bytes, alone + 1);
    consider(system.address_space_bytes, "the RLIMIT_AS", mapped_overhead_bytes, alone);
    consider(system.data_bytes, "the RLIMIT_DATA", mapped_overhead_bytes, alone);
    safest.bytes = std::max(safest.bytes / mebibyte * mebibyte, least_limit_bytes);
    return safest;
}

std::string explain_limit(std::uint64_t bytes, const SafeLimit& safe) {
    const auto start = fmt::format("--max-memory is {}", byte_size(bytes));
    if (bytes == safe.bytes) {
        return fmt::format("{}, which leaves room for its reserve and a snapshot in {}", start,
                           safe.source);
    }
    return fmt::format("{}, as given; {} {} room for {} with its reserve and a snapshot", start,
                       safe.source, bytes > safe.bytes ? "only has" : "has", byte_size(safe.bytes));
}

void offer_to_die_first() noexcept {
    constexpr std::string_view most = "1000";
    if (const int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC); file >= 0) {
        std::ignore = write(file, most.data(), most.size());
        close(file);
    }
}

}  // namespace ecsd::memory
