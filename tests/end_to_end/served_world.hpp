#pragma once

#include <string>
#include <vector>

#include "catch.hpp"
#include "daemon.hpp"
#include "raw_client.hpp"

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

}  // namespace ecsd::test
