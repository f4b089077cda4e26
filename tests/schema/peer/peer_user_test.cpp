#include "peer/peer_user.hpp"

#include <cstddef>
#include <cstring>
#include <fstream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/catch.hpp"

namespace ecsd::test::peer_user_test {

constexpr uid_t other_user = 4242;
constexpr uid_t nobody = 65534;

/// Acts as another user for as long as it lasts. Only root can name one that is not itself.
class ActingAs {
public:
    explicit ActingAs(uid_t user) { REQUIRE(seteuid(user) == 0); }
    ActingAs(const ActingAs&) = delete;
    ActingAs& operator=(const ActingAs&) = delete;
    ~ActingAs() { CHECK(seteuid(before_) == 0); }

private:
    uid_t before_ = geteuid();
};

struct Place {
    /// With no host, a Unix socket to which the kernel gives a name.
    explicit Place(const std::string& host = {}, in_port_t port = 0) {
        storage.ss_family = AF_UNIX;
        if (!host.empty()) {
            const addrinfo hints{.ai_flags = AI_NUMERICHOST};
            addrinfo* found = nullptr;
            REQUIRE(getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) == 0);
            size = found->ai_addrlen;
            std::memcpy(&storage, found->ai_addr, size);
            freeaddrinfo(found);
        }
    }

    explicit Place(int socket) : size(sizeof storage) {
        REQUIRE(getsockname(socket, address(), &size) == 0);
    }

    sockaddr* address() { return reinterpret_cast<sockaddr*>(&storage); }
    in_port_t port() { return ntohs(reinterpret_cast<sockaddr_in*>(&storage)->sin_port); }

    sockaddr_storage storage{};
    socklen_t size = sizeof(sa_family_t);
};

struct Socket {
    explicit Socket(int opened = -1) : descriptor(opened) {}
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket() { close(); }

    void open(const Place& place) { descriptor = socket(place.storage.ss_family, SOCK_STREAM, 0); }
    void close() { ::close(std::exchange(descriptor, -1)); }

    bool listen_at(Place place) {
        open(place);
        return bind(descriptor, place.address(), place.size) == 0 && listen(descriptor, 1) == 0;
    }

    int descriptor;
};

/// The hosts at which a server listens and to which its client connects.
using Route = std::pair<std::string, std::string>;

std::vector<Route> tcp_routes() {
    std::vector<Route> routes{{"127.0.0.1", "127.0.0.1"}, {"127.0.0.2", "127.0.0.2"}};
    if (Socket().listen_at(Place("::1"))) {
        routes.insert(routes.end(), {{"::1", "::1"},
                                     {"::ffff:127.0.0.1", "127.0.0.1"},
                                     {"127.0.0.1", "::ffff:127.0.0.1"},
                                     {"::ffff:127.0.0.1", "::ffff:127.0.0.1"}});
    }
    return routes;
}

std::vector<Route> all_routes() {
    auto routes = tcp_routes();
    routes.emplace_back();
    return routes;
}

struct Link {
    explicit Link(const Route& route, uid_t client_user = geteuid()) {
        REQUIRE(listener.listen_at(Place(route.first)));
        Place place(listener.descriptor);
        if (!route.second.empty()) {
            place = Place(route.second, place.port());
        }
        {
            const ActingAs acting(client_user);
            client.open(place);
            REQUIRE(connect(client.descriptor, place.address(), place.size) == 0);
        }
        accepted.descriptor = accept(listener.descriptor, nullptr, nullptr);
    }

    void await_end_of_input() const {
        char byte = 0;
        REQUIRE(read(accepted.descriptor, &byte, 1) <= 0);
    }

    Result<uid_t> user() const { return peer_user(accepted.descriptor); }
    Result<void> check() const { return check_peer_is_own_user_or_root(accepted.descriptor); }

    Socket listener;
    Socket client;
    Socket accepted;
};

TEST_CASE("a peer of the same user is known on every kind of socket even when it has sent all") {
    const Route route = GENERATE(from_range(all_routes()));
    CAPTURE(route.first, route.second);
    const Link link(route);
    CHECK(link.user().value() == geteuid());
    CHECK(link.check());

    shutdown(link.client.descriptor, SHUT_WR);
    link.await_end_of_input();
    CHECK(link.check());
}

TEST_CASE("of other users only root passes for a peer of our own") {
    if (geteuid() != 0) {
        WARN("only root can act as a second user");
        return;
    }
    const Route route = GENERATE(from_range(all_routes()));
    CAPTURE(route.first, route.second);
    const Link from_root(route);
    const Link from_other(route, other_user);
    const Link from_third(route, other_user + 1);
    CHECK(from_other.user().value() == other_user);
    REQUIRE_FALSE(from_other.check());
    CHECK(from_other.check().error().code == ErrorCode::access_denied);
    CHECK(from_other.check().error().message == "the connection is from user 4242");

    const ActingAs acting(other_user);
    CHECK(from_root.check());
    CHECK(from_other.check());
    CHECK_FALSE(from_third.check());
}

TEST_CASE("a TCP peer that has closed or reset its socket is no user") {
    const Route route = GENERATE(from_range(tcp_routes()));
    const bool resets = GENERATE(false, true);
    CAPTURE(route.first, route.second, resets);
    Link link(route);
    const linger abruptly{resets ? 1 : 0, 0};
    setsockopt(link.client.descriptor, SOL_SOCKET, SO_LINGER, &abruptly, sizeof abruptly);
    link.client.close();
    CHECK_FALSE(link.user());
    link.await_end_of_input();
    CHECK_FALSE(link.user());
    CHECK_FALSE(link.check());
}

TEST_CASE("a listener on the port of a vanished peer is not taken for that peer") {
    Link link({"127.0.0.1", "127.0.0.1"});
    const Place place(link.client.descriptor);
    // A socket under repair closes without a word, so that the other end stays connected.
    if (const int on = 1;
        setsockopt(link.client.descriptor, IPPROTO_TCP, TCP_REPAIR, &on, sizeof on) != 0) {
        WARN("this needs CAP_NET_ADMIN");
        return;
    }
    link.client.close();
    CHECK_FALSE(link.user());
    // Another program's connection may share the port, and then nothing can listen on it.
    if (Socket successor; successor.listen_at(place)) {
        CHECK_FALSE(link.user());
    }
}

TEST_CASE("users that a user namespace does not map are not taken for one another") {
    const Route route = GENERATE(Route{}, Route{"127.0.0.1", "127.0.0.1"});
    const Link link(route);
    enum Outcome { refused, admitted, no_namespace };
    const pid_t child = fork();
    if (child == 0) {
        // With no map, both this process and its peer appear as the overflow user.
        _exit(unshare(CLONE_NEWUSER) != 0 ? no_namespace : link.check() ? admitted : refused);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(WIFEXITED(status));
    CHECK(WEXITSTATUS(status) != admitted);
}

TEST_CASE("the real user nobody is known where every user is mapped") {
    std::size_t inside = 0;
    std::size_t outside = 0;
    std::size_t count = 0;
    std::ifstream("/proc/self/uid_map") >> inside >> outside >> count;
    if (geteuid() != 0 || count != std::numeric_limits<uid_t>::max()) {
        WARN("this needs the machine's own root");
        return;
    }
    CHECK(Link({"127.0.0.1", "127.0.0.1"}, nobody).user().value() == nobody);
}

TEST_CASE("what is not a connection has no peer of our own") {
    const Link link({"127.0.0.1", "127.0.0.1"});
    CHECK_FALSE(check_peer_is_own_user_or_root(link.listener.descriptor));
    CHECK_FALSE(check_peer_is_own_user_or_root(-1));
}

}  // namespace ecsd::test::peer_user_test
