#include "support/daemon/daemon.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace ecsd::test {
namespace {

std::vector<std::string> command_line(const std::vector<std::string>& flags,
                                      const std::vector<std::string>& variables) {
    std::vector<std::string> arguments{"env"};
    arguments.insert(arguments.end(), variables.begin(), variables.end());
    arguments.insert(arguments.end(), {ECSD_PROGRAM, "--listen", "127.0.0.1:0"});
    if (std::ranges::find(flags, "--data") == flags.end()) {
        arguments.emplace_back("--memory");
    }
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return arguments;
}

}  // namespace

Daemon::Daemon(const std::vector<std::string>& flags, const std::vector<std::string>& variables)
    : process_(command_line(flags, variables)), address_(next_address()) {}

std::string Daemon::next_address() {
    const std::string_view ready = "listening on ";
    const auto line = process_.read_line();
    if (!line || !line->starts_with(ready)) {
        throw std::runtime_error("ecsd did not start: " + process_.errors());
    }
    return line->substr(ready.size());
}

Daemon::~Daemon() {
    if (process_.pid() <= 0) {
        return;
    }
    if (const auto finished = stop(); finished.status != 0) {
        std::fprintf(stderr, "ecsd ended with status %d:\n%s\n", finished.status,
                     finished.err.c_str());
        std::abort();
    }
}

Finished Daemon::stop(int signal) {
    process_.signal(signal);
    return process_.wait();
}

}  // namespace ecsd::test
