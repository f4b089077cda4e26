#include <algorithm>
#include <chrono>
#include <list>
#include <string>

#include "access/tokens/secret.hpp"
#include "server/net/link.hpp"

namespace ecsd::test::guessing_test {

using access::free_guesses;
using access::guess_interval;

/// A server with a random token and a chosen one, whose free guesses have been used.
struct Besieged : ServiceFixture {
    Besieged() {
        REQUIRE(service.tokens.add(random, access::all_rights("random")));
        REQUIRE(service.tokens.add(chosen, access::all_rights("chosen")));
        for (int i = 0; i < free_guesses; ++i) {
            REQUIRE(offer(chosen).receive().kind == "Welcome");
            REQUIRE(offer("wrong").receive().code == "AccessDenied");
        }
        links.clear();
    }

    Link& offer(const std::string& token, const std::string& party = "gateway") {
        Link& link = links.emplace_back(*this, net::PeerProbe{.party = [party] { return party; }});
        link.send(hello_frame({.token = token}) + request_frame(1, {count_entities()}));
        return link;
    }

    void pass(std::chrono::milliseconds duration) {
        time += duration;
        service.guesses.advance(time);
        for (int round = 0; round < 2; ++round) {
            std::ranges::for_each(links, &Link::run);
        }
    }

    auto answered() const {
        return std::ranges::count_if(
            links, [](const Link& link) { return link.session.outbox().has_ready(); });
    }

    const std::string random = access::make_token();
    const std::string chosen = "a-token-that-somebody-chose";
    std::list<Link> links;
};

TEST_CASE("parallel guesses are answered one at a time, and the rest are turned away") {
    Besieged server;
    for (int i = 0; i < 30; ++i) {
        server.offer(access::make_token());
    }
    Link& last = server.offer(server.chosen);
    for (int turns = 0; turns < access::max_guess_wait / guess_interval; ++turns) {
        REQUIRE(server.answered() == turns);
        REQUIRE(last.survives_check());
        server.pass(guess_interval);
    }
    CHECK(server.links.front().receive().code == "AccessDenied");
    const auto refusal = last.receive();
    CHECK(refusal.code == "LimitExceeded");
    CHECK_THAT(refusal.error, contains("too many wrong tokens"));
}

TEST_CASE("a guesser that hangs up cannot tell a right guess from a wrong one") {
    Besieged server;
    for (const std::string& token : {std::string("wrong"), server.chosen}) {
        server.offer(token);
        CHECK(server.answered() == 0);
        server.links.clear();
    }
    Link& patient = server.offer(server.chosen);
    server.pass(guess_interval);
    CHECK(patient.receive().kind == "Welcome");
    CHECK(patient.receive().counts.size() == 1);
}

TEST_CASE("guesses hold up neither a random token nor another party") {
    Besieged server;
    server.offer("wrong");
    CHECK(server.offer(server.random).receive().kind == "Welcome");
    CHECK(server.offer(server.chosen, "elsewhere").receive().kind == "Welcome");
    CHECK_THAT(server.offer("").receive().error, contains("needs a token"));
}

}  // namespace ecsd::test::guessing_test
