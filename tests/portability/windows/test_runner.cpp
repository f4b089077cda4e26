// What the client's tests need in a Windows program. Its standard input and output lead to
// test_windows.py.

#define CATCH_CONFIG_MAIN
#include <iostream>

#include <catch2/catch.hpp>

#include "client/cpp/support/game_world.hpp"
#include "support/daemon/daemon.hpp"

namespace ecsd::test {

Daemon::Daemon(const std::vector<std::string>& flags, const std::string& schema) {
    std::cout << "start\t" << schema;
    for (const auto& flag : flags) {
        std::cout << '\t' << flag;
    }
    std::cout << '\n' << std::flush;
    std::getline(std::cin, address_);
}

Daemon::~Daemon() {
    std::cout << "stop\t" << address_ << '\n' << std::flush;
}

std::vector<Component> schema_components(const std::string& path) {
    const Daemon daemon({}, path);
    return connect({.address = daemon.address()}).value().describe().value();
}

}  // namespace ecsd::test
