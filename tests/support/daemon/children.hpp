#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <sys/types.h>

namespace ecsd::test {

/// What follows the name in /proc/PID/stat: the state, the parent, and so on. Empty if it has gone.
inline std::string status_of(const std::filesystem::path& process) {
    std::string line;
    std::getline(std::ifstream(process / "stat"), line);
    return line.empty() ? line : line.substr(line.rfind(')') + 2);
}

inline std::vector<pid_t> children_of(pid_t parent) {
    std::vector<pid_t> children;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        const auto status = status_of(entry);
        if (!status.empty() && !entry.is_symlink() && std::stoi(status.substr(2)) == parent) {
            children.push_back(std::stoi(entry.path().filename()));
        }
    }
    return children;
}

}  // namespace ecsd::test
