// Where the daemon listens, and which local users it admits there.

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <system_error>

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include "end_to_end/served_world.hpp"

namespace ecsd::test::listen_test {

namespace fs = std::filesystem;

/// Those of a host's addresses that this machine has, as they stand before a port.
std::set<std::string> local_addresses(const char* host) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    REQUIRE(getaddrinfo(host, "0", &hints, &found) == 0);
    std::set<std::string> addresses;
    for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
        const int probe = socket(entry->ai_family, SOCK_STREAM, 0);
        std::string text(NI_MAXHOST, '\0');
        if (bind(probe, entry->ai_addr, entry->ai_addrlen) == 0 &&
            getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), NI_MAXHOST, nullptr, 0,
                        NI_NUMERICHOST) == 0) {
            text.resize(text.find('\0'));
            addresses.insert(entry->ai_family == AF_INET6 ? "[" + text + "]" : text);
        }
        close(probe);
    }
    freeaddrinfo(found);
    return addresses;
}

std::string port_of(const std::string& address) {
    return address.substr(address.rfind(':'));
}

TEST_CASE("a name is bound at each of its addresses on one port") {
    Daemon daemon({"--listen", "localhost:0"});
    const auto first = daemon.next_address();
    CHECK(RawClient(first).greet({}).kind == "Welcome");
    const auto output = "listening on " + first + "\n" + daemon.stop().out;
    for (const auto& host : local_addresses("localhost")) {
        CHECK_THAT(output, contains("listening on " + host + port_of(first) + "\n"));
    }
}

TEST_CASE("the two wildcards share a port in either order") {
    if (local_addresses("::").empty()) {
        WARN("this needs IPv6");
        return;
    }
    const auto port = port_of(Daemon().address());
    const bool is_ipv6_first = GENERATE(false, true);
    const auto first = (is_ipv6_first ? "[::]" : "0.0.0.0") + port;
    const auto second = (is_ipv6_first ? "0.0.0.0" : "[::]") + port;
    const std::string token = "main-4f1d0c9e7b2a6358";
    Daemon daemon({"--listen", first, "--listen", second}, {"ECSD_TOKEN=" + token});
    CHECK(daemon.next_address() == first);
    CHECK(daemon.next_address() == second);
    CHECK(RawClient(first).greet({.token = token}).kind == "Welcome");
}

/// A socket belongs to the user who made it.
Message greet_as_other_user(const std::string& address, const Hello& hello = {}) {
    constexpr uid_t other_user = 4242;
    std::optional<RawClient> client;
    REQUIRE(seteuid(other_user) == 0);
    try {
        client.emplace(address);
    } catch (const std::system_error& error) {
        UNSCOPED_INFO(error.what());
    }
    REQUIRE(seteuid(0) == 0);
    return client.value().greet(hello);
}

TEST_CASE("with no token a live server and a replay admit another user only if insecure") {
    if (geteuid() != 0) {
        WARN("only root can act as a second user");
        return;
    }
    const TemporaryDirectory folder;
    const std::string data = folder.path() / "world";
    const std::string socket = folder.path() / "socket";
    const std::string token = "main-4f1d0c9e7b2a6358";
    Daemon({"--data", data}).stop();

    const bool replays = GENERATE(false, true);
    const std::string flag = GENERATE("", "--insecure", "--token-file");
    CAPTURE(replays, flag);
    Words command = replays ? Words{ECSD_PROGRAM, "replay", data, "--serve"}
                            : Words{ECSD_PROGRAM, "--data", data};
    command.insert(command.end(), {"--listen", "127.0.0.1:0", "--listen", "unix:" + socket});
    Hello hello;
    if (flag == "--token-file") {
        command.insert(command.end(), {flag, folder.write("token", token)});
        hello.token = token;
    } else if (!flag.empty()) {
        command.push_back(flag);
    }
    Process server(command);
    const Words addresses{listening_address(server), listening_address(server)};
    fs::permissions(folder.path(), fs::perms{0711});
    fs::permissions(socket, fs::perms::all);

    for (const auto& address : addresses) {
        CHECK(RawClient(address).greet(hello).kind == "Welcome");
        const auto answer = greet_as_other_user(address, hello);
        if (flag.empty()) {
            check_error(answer, "Error", "AccessDenied", "from user 4242");
        } else {
            CHECK(answer.kind == "Welcome");
        }
    }
}

}  // namespace ecsd::test::listen_test
