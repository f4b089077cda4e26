#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/game.hpp"

namespace ecsd::test {

/// Polls a client or a mirror until `done`, and fails the test if that takes a minute.
template <class Poll, class Done>
void poll_until(const Poll& poll, const Done& done) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!done()) {
        if (std::chrono::steady_clock::now() > end) {
            FAIL("the update did not come");
        }
        poll(std::chrono::milliseconds(20));
    }
}

/// The result of the first poll that has one.
template <class Watcher>
Result<std::size_t> next_poll(Watcher& watcher) {
    Result<std::size_t> polled = std::size_t{0};
    poll_until([&](std::chrono::milliseconds time) { polled = watcher.poll(time); },
               [&] { return !polled || *polled != 0; });
    return polled;
}

/// A journaled daemon that can come back at the same address.
struct RestartableWorld {
    RestartableWorld() {
        start();
        connect().define(trails_components()).value();
    }

    void start(const std::string& data = "data") {
        daemon.emplace(
            std::vector<std::string>{"--data", folder.path() / data, "--listen", "unix:" + socket});
    }

    Options options() const { return {.address = "unix:" + socket}; }
    Client connect() const { return ecsd::connect(options()).value(); }

    TemporaryDirectory folder;
    std::string socket = folder.path() / "socket";
    std::optional<Daemon> daemon;
};

}  // namespace ecsd::test
