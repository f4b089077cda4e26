#include <string>

#include "server/net/link.hpp"

namespace ecsd::test::greeting_test {

Message greet_as_stranger(ServiceFixture& fixture, const Hello& hello = {}) {
    Link link(fixture, {Error{ErrorCode::access_denied, "the connection is from user 4242"}});
    link.send(hello_frame(hello));
    return link.receive();
}

TEST_CASE("another user is admitted only with the token or by an insecure server") {
    ServiceFixture fixture;
    const auto refusal = greet_as_stranger(fixture, {.world = Pair{1, 2}});
    CHECK(refusal.code == "AccessDenied");
    CHECK_THAT(refusal.error, contains("user 4242") && contains("--insecure"));

    const std::string token = "main-4f1d0c9e7b2a6358";
    CHECK(greet_as_stranger(fixture, {.token = token}).code == "AccessDenied");

    SECTION("insecure") {
        fixture.service.admits_any_user = true;
        CHECK(greet_as_stranger(fixture).kind == "Welcome");
    }
    SECTION("a token") {
        REQUIRE(fixture.service.tokens.add(token, access::all_rights("main")));
        CHECK(greet_as_stranger(fixture, {.token = token}).kind == "Welcome");
    }
}

}  // namespace ecsd::test::greeting_test
