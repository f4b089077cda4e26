#pragma once

#include <string>
#include <vector>

#include "end_to_end/raw_client.hpp"
#include "support/catch.hpp"
#include "support/daemon/daemon.hpp"

namespace ecsd::test {

/// A daemon on both kinds of socket, with one component and a well-behaved client.
struct ServedWorld {
    explicit ServedWorld(std::vector<std::string> flags = {})
        : daemon((flags.insert(flags.end(), {"--listen", unix_address}), flags)) {}

    /// Waits until the server has no client of this name.
    void await_departure(const std::string& name) {
        wait_until([&] { return !admin.statistics().clients.contains(name); });
    }

    TemporaryDirectory folder;
    std::string unix_address = "unix:" + (folder.path() / "socket").string();
    Daemon daemon;
    std::string tcp_address = daemon.address();
    RawClient admin{tcp_address, "admin"};
    Counter counter = admin.call({define_counter()}).defined;
};

/// `kind` is `Reply` for a refused request, and `Error` for the end of a connection.
inline void check_error(const Message& message, const std::string& kind, const std::string& code,
                        const std::string& words) {
    CHECK(message.kind == kind);
    CHECK(message.code == code);
    CHECK_THAT(message.error, contains(words));
}

using Words = std::vector<std::string>;

/// Runs `ecsd` with variables, each `NAME=VALUE`. It must refuse to start, as for bad usage.
inline std::string usage_error(const Words& variables, const Words& arguments) {
    Words command{"env", "ECSD_LISTEN=127.0.0.1:0"};
    command.insert(command.end(), variables.begin(), variables.end());
    command.emplace_back(ECSD_PROGRAM);
    command.insert(command.end(), arguments.begin(), arguments.end());
    Process process(command);
    REQUIRE(!process.read_line());
    const auto finished = process.wait();
    CHECK(finished.status == 2);
    return finished.err;
}

/// The address in a server's next line of output.
inline std::string listening_address(Process& process) {
    const auto line = process.read_line();
    INFO(process.errors());
    REQUIRE(line);
    return line->substr(line->rfind(' ') + 1);
}

inline void await_logged(const Process& process, const std::string& words) {
    wait_until([&] { return process.errors().find(words) != std::string::npos; });
}

}  // namespace ecsd::test
