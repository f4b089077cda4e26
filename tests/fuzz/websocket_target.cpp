// The input is what a client sends to a ws: port: an HTTP request, and then frames.

#include <algorithm>
#include <optional>

#include <ecsd/invariant.hpp>

#include "base/text.hpp"
#include "end_to_end/wire/websocket.hpp"
#include "fuzz/mutation/mutation.hpp"
#include "net/websocket/framing.hpp"
#include "net/websocket/upgrade.hpp"

namespace ecsd::fuzz {
namespace {

namespace ws = test::websocket;

constexpr const char* listed_origin = "https://game.example";

/// What comes of a connection, which must not depend on how its input arrives.
struct WebSocketOutcome {
    std::string response;
    std::string payload;
    std::string last_pong;
    std::string fault;

    bool operator==(const WebSocketOutcome&) const = default;
};

std::optional<net::Upgrade::Answer> shake_hands(std::string_view& input, std::size_t read_bytes) {
    const net::Origins allowed{listed_origin};
    net::Upgrade upgrade(allowed);
    std::optional<net::Upgrade::Answer> answer;
    while (!answer && !input.empty()) {
        const auto space = upgrade.space();
        const auto piece = input.substr(0, std::min(read_bytes, space.size()));
        std::ranges::copy(as_bytes(piece), space.begin());
        input.remove_prefix(piece.size());
        answer = upgrade.received(piece.size());
    }
    return answer;
}

void take_frames(const std::string& input, std::size_t read_bytes, WebSocketOutcome& outcome) {
    net::Framing framing;
    framing.admit();
    std::string output;
    const auto flush = [&] {
        const auto head = framing.wrap(0).head;
        output += head;
        framing.wrote(head.size());
    };
    for (std::size_t at = 0; at < input.size() && framing.wants_input(); at += read_bytes) {
        auto piece = input.substr(at, read_bytes);
        const auto size = framing.unwrap(std::as_writable_bytes(std::span{piece}));
        outcome.payload.append(piece, 0, size);
        flush();
    }
    if (!framing.wants_input() && !framing.input_end()) {
        outcome.fault = framing.input_end().error().message;
    }
    framing.close();
    flush();
    auto frame = ws::take_frame(output).value();
    for (; frame.opcode == ws::pong; frame = ws::take_frame(output).value()) {
        outcome.last_pong = frame.payload;
    }
    invariant(frame.opcode == ws::close && output.empty(), "the output ends with a Close frame");
}

WebSocketOutcome serve_websocket(std::string_view input, std::size_t read_bytes) {
    const auto answer = shake_hands(input, read_bytes);
    if (!answer) {
        return {.fault = "the request has no end"};
    }
    if (!answer->outcome) {
        const auto& message = answer->outcome.error().message;
        invariant(is_utf8(message) && message.find_first_of("\r\n\x1b") == std::string::npos,
                  "a refusal is one line of text");
        return {.fault = "the request is refused"};
    }
    WebSocketOutcome outcome{.response = answer->response};
    take_frames(answer->early_input + std::string(input), read_bytes, outcome);
    return outcome;
}

bool run_websocket(std::string_view input) {
    const auto whole = serve_websocket(input, max_input_bytes);
    invariant(whole == serve_websocket(input, 1 + input.size() % 13),
              "it does not matter how the input is cut");
    return whole.fault.empty();
}

Inputs websocket_seeds() {
    Inputs seeds;
    for (const std::string headers :
         {"", "Origin: https://game.example\r\n", "origin:HTTPS://GAME.example:443/\r\n",
          "Sec-WebSocket-Extensions: permessage-deflate\r\nCookie: a=b\r\n"}) {
        Random random(seeds.size());
        const std::string payload(std::size_t{10} << (3 * seeds.size()), 'x');
        seeds.push_back(ws::request(headers) + ws::fragmented(payload, random) +
                        ws::frame(ws::last | ws::close, "\x03\xe8"));
    }
    return seeds;
}

void mutate_websocket(std::string& input, const Inputs& seeds, Random& random) {
    if (random.one_in(3)) {
        mutate_text(input, seeds, random);
    } else {
        mutate_bytes(input, random);
    }
}

}  // namespace

Target websocket_target() {
    return {"websocket", websocket_seeds, mutate_websocket, run_websocket};
}

}  // namespace ecsd::fuzz
