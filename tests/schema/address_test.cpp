#include "wire/address.hpp"

#include <vector>

#include "support/catch.hpp"

namespace ecsd::test::address_test {

TEST_CASE("an address is read into its parts and written as it was") {
    const std::vector<std::pair<std::string, Address>> samples{
        {"127.0.0.1:7340", {"127.0.0.1", 7340}},
        {"tls:db.example:443", {"db.example", 443, "", true}},
        {"tls:[::1]:0", {"::1", 0, "", true}},
        {"[::]:65535", {"::", 65'535}},
        {"tls:7340", {"tls", 7340}},
        {"ws:7340", {"ws", 7340}},
        {"ws:wss:1", {"wss", 1, "", false, true}},
        {"wss:[::1]:443", {"::1", 443, "", true, true}},
        {"unix:tls:a:1", {"", 0, "tls:a:1"}}};
    for (const auto& [text, parts] : samples) {
        CAPTURE(text);
        const auto address = parse_address(text);
        REQUIRE(address);
        CHECK(address->host == parts.host);
        CHECK(address->port == parts.port);
        CHECK(address->path == parts.path);
        CHECK(address->tls == parts.tls);
        CHECK(address->websocket == parts.websocket);
        CHECK(parse_dialled_address(text).has_value() == !parts.websocket);
        CHECK(to_string(*address) == text);
    }
}

TEST_CASE("what is nearly a TLS address is never taken for a plain one") {
    for (const std::string text : {"tls:", "tls:host", "tls::1", "tls:::1:7340", "TLS:host:1",
                                   "tls://host:1", "tls:unix:/run/ecsd", "tls:tls:host:1"}) {
        CAPTURE(text);
        const auto address = parse_address(text);
        REQUIRE(!address);
        CHECK_THAT(address.error().message, contains("tls:HOST:PORT"));
    }
}

}  // namespace ecsd::test::address_test
