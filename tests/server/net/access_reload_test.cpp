#include "net/access_reload.hpp"

#include <fstream>
#include <string>

#include <sys/mman.h>
#include <unistd.h>

#include "access/tokens/secret.hpp"
#include "server/net/link.hpp"

namespace ecsd::test::access_reload_test {

/// The line of a token whose secret is its name.
std::string entry(const std::string& name, const std::string& may = R"(["log"])") {
    return R"({"name":")" + name + R"(","read":"all","may":)" + may + R"(,"sha256":")" +
           access::to_hex(access::digest_of(name)) + "\"}\n";
}

struct Guarded : ServiceFixture {
    Guarded() {
        std::ofstream(path) << entry("stays") + entry("shrinks");
        REQUIRE(service.tokens.read(path));
    }
    Guarded(const Guarded&) = delete;
    Guarded& operator=(const Guarded&) = delete;
    ~Guarded() { ::close(file); }

    void shrink() {
        std::ofstream(path) << entry("shrinks", "[]") + entry("stays");
        net::reload_access(service);
    }

    void start(Link& link, const std::string& token, const Command& command) {
        link.send(hello_frame({.id = Pair{1, 2}, .token = token}) + request_frame(1, {command}));
        REQUIRE(link.receive().kind == "Welcome");
        REQUIRE(link.receive().code.empty());
    }

    int file = ::memfd_create("access", 0);
    std::string path = "/proc/self/fd/" + std::to_string(file);
};

TEST_CASE("a reload stops the watches that are kept for rights which are gone, and no others") {
    Guarded server;
    for (const char* token : {"stays", "shrinks"}) {
        Link parted(server);
        server.start(parted, token, watch_all());
        parted.session.input_ended();
    }
    Link open(server);
    server.start(open, "shrinks", watch_all());
    REQUIRE(server.service.watches.size() == 3);
    server.shrink();
    CHECK(server.service.watches.size() == 1);
}

TEST_CASE("a client that has lost the right to the log is sent no more of it") {
    Guarded server;
    Link follower(server);
    server.start(follower, "shrinks", read_log({.follow = true}));
    server.log.write(log::Level::info, "a line that has not been sent");
    server.shrink();
    const auto last = follower.receive();
    CHECK(last.code == "AccessDenied");
    CHECK_FALSE(follower.session.outbox().has_ready());
}

TEST_CASE("a token that is given another's name reads none of that one's lines of the log") {
    Guarded server;
    const auto read_as = [&](const std::string& name, const std::string& secret) {
        std::ofstream(server.path) << R"({"name":")" + name + R"(","may":["log"],"sha256":")" +
                                          access::to_hex(access::digest_of(secret)) + "\"}\n";
        net::reload_access(server.service);
        Link link(server);
        link.send(hello_frame({.token = secret}));
        REQUIRE(link.receive().kind == "Welcome");
        server.log.write_about(link.session.peer().source(), log::Level::warn,
                               "holder of " + secret, {});
        link.send(request_frame(1, {read_log({})}));
        std::string texts;
        for (const auto& line : link.receive().lines) {
            texts += line.text;
        }
        return texts;
    };
    CHECK_THAT(read_as("clerk", "first"), contains("holder of first"));
    CHECK_THAT(read_as("clerk", "second"), contains("holder of second") && !contains("first"));
}

}  // namespace ecsd::test::access_reload_test
