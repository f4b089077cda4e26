#include "bench/harness/programs.hpp"

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <vector>

#include <unistd.h>

#include "support/daemon/process.hpp"

namespace bench {
namespace {

std::vector<std::string> places_of(const std::string& command) {
    const char* path = std::getenv("PATH");
    if (command.find('/') != std::string::npos || path == nullptr) {
        return {command};
    }
    std::vector<std::string> places;
    std::istringstream folders(path);
    for (std::string folder; std::getline(folders, folder, ':');) {
        places.push_back(std::filesystem::path(folder) / command);
    }
    return places;
}

}  // namespace

std::optional<Program> find_program(const std::string& name, const std::string& command) {
    for (const auto& path : places_of(command)) {
        if (::access(path.c_str(), X_OK) != 0) {
            continue;
        }
        const auto text = ecsd::test::run({path, "--version"}).out;
        const auto digit = text.find_first_of("0123456789");
        if (text.starts_with(name) && digit != std::string::npos) {
            return Program{name, path,
                           text.substr(digit, text.find_first_of(" \n", digit) - digit)};
        }
    }
    return std::nullopt;
}

std::optional<Program> find_module(const std::string& name, const std::string& module,
                                   const std::string& python) {
    const auto finished = ecsd::test::run(
        {"env", python, "-c", "import " + module + " as it; print(it.__version__, end='')"});
    return finished.status == 0 ? std::optional{Program{name, python, finished.out}} : std::nullopt;
}

}  // namespace bench
