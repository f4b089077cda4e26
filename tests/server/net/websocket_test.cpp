#include "end_to_end/wire/websocket.hpp"

#include <string>
#include <utility>
#include <vector>

#include "net/websocket/framing.hpp"
#include "net/websocket/origin.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::websocket_test {

namespace ws = websocket;
using Samples = std::vector<std::pair<std::string, std::string>>;

std::string unwrap(net::Framing& framing, std::string bytes) {
    bytes.resize(framing.unwrap(std::as_writable_bytes(std::span{bytes})));
    return bytes;
}

/// Writes up to `most` bytes, as a socket might, and removes from `unsent` what has gone.
std::string write_some(net::Framing& framing, std::string_view& unsent, std::size_t most) {
    const auto [head, payload_bytes] = framing.wrap(unsent.size());
    auto bytes = std::string(head).append(unsent.substr(0, payload_bytes)).substr(0, most);
    unsent.remove_prefix(framing.wrote(bytes.size()));
    return bytes;
}

TEST_CASE("every spelling of an origin comes to the one that a browser sends") {
    for (const auto& [url, origin] : Samples{{"HTTPS://Game.Example/", "https://game.example"},
                                             {"https://a.example:443", "https://a.example"},
                                             {"http://a.example:080/", "http://a.example"},
                                             {"http://a.example:443", "http://a.example:443"},
                                             {"http://[0:0::1]:8080", "http://[::1]:8080"},
                                             {"http://dev_box:3000", "http://dev_box:3000"},
                                             {"moz-extension://a-1", "moz-extension://a-1"}}) {
        CHECK(net::parse_origin(url).value() == origin);
    }
}

TEST_CASE("what is not one site's origin is refused with advice") {
    const std::string form = "write SCHEME://HOST";
    for (const auto& [url, advice] :
         Samples{{"*", "no wildcards"},
                 {"https://*.example", "no wildcards"},
                 {"null", "serve the page over HTTP"},
                 {"file:///home/page.html", "serve the page over HTTP"},
                 {"ws://localhost:7342", "the address of the web page"},
                 {"https://a.example/tool.html", "write https://a.example"},
                 {"https://a.example:1?", "write https://a.example:1"},
                 {"https://user@a.example", "write https://a.example"},
                 {"", form},
                 {"a.example", form},
                 {"localhost:8080", form},
                 {"http://", form},
                 {"://a.example", form},
                 {"http://a.example:", form},
                 {"http://a.example:65536", form},
                 {"http://[abc]", form},
                 {"http://a b", form},
                 {"http://bücher.example", form},
                 {"http://" + std::string(70'000, 'a'), form}}) {
        CAPTURE(url.substr(0, 50));
        const auto origin = net::parse_origin(url);
        REQUIRE(!origin);
        CHECK_THAT(origin.error().message, contains(advice));
    }
}

TEST_CASE("an echo through WebSocket framing is exact however reads and writes are cut") {
    for (unsigned seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const auto any_size = [&] { return random.below(random.one_in(8) ? 90'000U : 16U); };
        std::string payload(random.below(100'000U), '\0');
        std::ranges::generate(payload, [&] { return static_cast<char>(random.bits()); });
        const auto input = ws::fragmented(payload, random) + ws::frame(ws::last | ws::ping, "end");

        net::Framing framing;
        framing.admit();
        std::string unsent;
        std::string output;
        for (std::size_t read = 0; !framing.has_closed();) {
            const auto piece = input.substr(read, any_size());
            read += piece.size();
            unsent += unwrap(framing, piece);
            REQUIRE(framing.wants_input());
            std::string_view left = unsent;
            output += write_some(framing, left, any_size());
            unsent.erase(0, unsent.size() - left.size());
            if (read == input.size() && unsent.empty()) {
                framing.close();
            }
        }

        std::string echo;
        std::string last_pong;
        auto frame = ws::take_frame(output).value();
        for (; frame.opcode != ws::close; frame = ws::take_frame(output).value()) {
            frame.opcode == ws::binary ? echo += frame.payload : last_pong = frame.payload;
        }
        CHECK((echo == payload));
        CHECK(last_pong == "end");
        CHECK(frame.payload == "\x03\xe8");
        CHECK(output.empty());
    }
}

TEST_CASE("pings that come faster than they can be answered leave one pong waiting") {
    net::Framing framing;
    for (int i = 0; i < 1000; ++i) {
        unwrap(framing, ws::frame(ws::last | ws::ping, std::to_string(i)));
        framing.wrap(0);
    }
    std::string_view nothing;
    for (const std::string pong : {"\x8a\0010", "\x8a\003999", ""}) {
        CHECK(write_some(framing, nothing, SIZE_MAX) == pong);
    }
}

}  // namespace ecsd::test::websocket_test
