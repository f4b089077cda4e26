#include "listening/bindings.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include <asio/io_context.hpp>

#include "listening/acceptors.hpp"
#include "support/catch.hpp"

namespace ecsd::test::bindings_test {

Result<std::vector<Address>> resolve_both_ways(const Address& address) {
    if (address.host != "both") {
        return std::vector{address};
    }
    std::vector found{address, address};
    found[0].host = "127.0.0.1";
    found[1].host = "::1";
    return found;
}

/// Each flag's bindings end with a semicolon, and one for IPv6 alone has a star.
std::string planned(const std::vector<std::string>& flags) {
    std::vector<Address> addresses;
    addresses.reserve(flags.size());
    for (const auto& flag : flags) {
        addresses.push_back(parse_address(flag).value());
    }
    const auto plan = listening::plan_bindings(addresses, resolve_both_ways);
    std::string text;
    for (const auto& bindings : plan.value()) {
        for (const auto& [address, is_ipv6_only] : bindings) {
            text += " " + to_string(address) + (is_ipv6_only ? "*" : "");
        }
        text += ';';
    }
    return text;
}

TEST_CASE("a name stands for each of its addresses that no other flag takes") {
    CHECK(planned({"both:1"}) == " 127.0.0.1:1 [::1]:1;");
    CHECK(planned({"both:1", "[::1]:2"}) == " 127.0.0.1:1 [::1]:1; [::1]:2;");
    CHECK(planned({"both:1", "[::1]:1"}) == " 127.0.0.1:1; [::1]:1;");
    CHECK(planned({"both:1", "127.0.0.1:1"}) == " [::1]:1; 127.0.0.1:1;");
    CHECK(planned({"0.0.0.0:1", "both:1"}) == " 0.0.0.0:1; [::1]:1;");
    CHECK(planned({"both:1", "[::]:1"}) == " 127.0.0.1:1; [::]:1*;");
    CHECK(planned({"tls:both:1", "[::1]:1"}) == " tls:127.0.0.1:1 tls:[::1]:1; [::1]:1;");
    CHECK(planned({"both:0", "both:0"}) == " 127.0.0.1:0 [::1]:0; 127.0.0.1:0 [::1]:0;");
}

TEST_CASE("the IPv6 wildcard leaves IPv4 only to another flag on the same port") {
    CHECK(planned({"[::]:1"}) == " [::]:1;");
    CHECK(planned({"[::]:1", "0.0.0.0:2", "unix:socket"}) == " [::]:1; 0.0.0.0:2; unix:socket;");
    CHECK(planned({"[::]:1", "0.0.0.0:1"}) == " [::]:1*; 0.0.0.0:1;");
    CHECK(planned({"0.0.0.0:1", "[::]:1"}) == " 0.0.0.0:1; [::]:1*;");
}

listening::Binding at(const std::string& host, std::uint16_t port = 0) {
    return {Address{host, port}};
}

TEST_CASE("a name's addresses share the port that is picked and one that is taken is an error") {
    asio::io_context io;
    const auto bound = listening::open_acceptors(io, {at("127.0.0.1"), at("127.0.0.2")});
    REQUIRE(bound.value().size() == 2);
    const auto second = bound->back().local_endpoint();
    CHECK(second.address().to_string() == "127.0.0.2");
    const auto port = bound->front().local_endpoint().port();
    CHECK(second.port() == port);

    const auto clash =
        listening::open_acceptors(io, {at("127.0.0.3", port), at("127.0.0.2", port)});
    REQUIRE_FALSE(clash);
    CHECK_THAT(clash.error().message, contains("127.0.0.2:" + std::to_string(port)));
}

}  // namespace ecsd::test::bindings_test
