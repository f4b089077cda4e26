#include <filesystem>
#include <numeric>
#include <tuple>

#include <poll.h>
#include <sys/socket.h>

#include "end_to_end/served_world.hpp"
#include "end_to_end/websocket_client.hpp"
#include "support/daemon/certificates.hpp"
#include "support/text.hpp"

namespace ecsd::test::websocket_test {

namespace ws = websocket;

/// A daemon with a port of each kind, and one component.
struct WebWorld {
    WebSocketClient connect(bool uses_tls) const {
        return WebSocketClient(uses_tls ? wss_address : ws_address,
                               uses_tls ? authority.file() : "");
    }

    /// Returns their values.
    std::vector<std::uint64_t> spawn(std::uint32_t count) {
        std::vector<std::uint64_t> values(count);
        std::iota(values.begin(), values.end(), 1);
        REQUIRE(admin.call({counter.spawn_column(count, values)}).code.empty());
        return values;
    }

    Authority authority;
    Certificate certificate = authority.issue();
    Daemon daemon{{"--listen", "ws:127.0.0.1:0", "--listen", "wss:127.0.0.1:0", "--tls-cert",
                   certificate.chain, "--tls-key", certificate.key},
                  {"ECSD_ALLOW_ORIGIN=HTTPS://Game.Example:443/, http://localhost:8080"}};
    std::string ws_address = daemon.next_address();
    std::string wss_address = daemon.next_address();
    RawClient admin{daemon.address(), "admin"};
    Counter counter = admin.call({define_counter()}).defined;
};

void check_refused(WebSocketClient client, const std::string& request, const std::string& status,
                   const std::string& words) {
    CAPTURE(request.substr(0, 300));
    const auto head = client.ask(request);
    CHECK_THAT(head, contains("HTTP/1.1 " + status + ' '));
    const auto body = client.rest();
    CHECK_THAT(body, contains(words));
    CHECK_THAT(head, contains("Content-Length: " + std::to_string(body.size()) + "\r\n"));
}

TEST_CASE("a WebSocket carries the same frames however they are cut into messages") {
    WebWorld world;
    CHECK(world.ws_address.starts_with("ws:127.0.0.1:"));
    CHECK(world.wss_address.starts_with("wss:127.0.0.1:"));
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        auto client = world.connect(seed % 2 == 1);
        std::vector<std::uint64_t> values(1 + random.below(10'000U));
        std::ranges::generate(values, [&] { return random.bits(); });
        const auto name = "Counter" + std::to_string(seed);
        const auto counter = world.admin.call({define_counter(name)}).defined;
        const auto spawn = counter.spawn_column(static_cast<std::uint32_t>(values.size()), values);
        const auto frames =
            hello_frame() + request_frame(1, {spawn}) + request_frame(2, {counter.query()});
        const auto bytes = ws::request() + ws::fragmented(frames, random);
        for (std::string_view left = bytes; !left.empty();) {
            const auto piece = left.substr(0, 1 + random.below(random.one_in(2) ? 9U : 9000U));
            client.send(piece);
            left.remove_prefix(piece.size());
        }
        CHECK_THAT(client.receive_head(), contains("Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"));
        CHECK(client.receive().kind == "Welcome");
        CHECK(client.receive().handles.size() == values.size());
        CHECK((client.receive().values == values));
    }
}

TEST_CASE("a WebSocket ends with the replies that it is owed and then a Close frame") {
    WebWorld world;
    const auto values = world.spawn(100'000);
    const auto query = ws::message(request_frame(1, {world.counter.query()}));
    for (const bool uses_tls : {false, true}) {
        for (const bool says_close : {false, true}) {
            CAPTURE(uses_tls, says_close);
            auto client = world.connect(uses_tls);
            client.greet();
            client.send(query + (says_close ? ws::frame(ws::last | ws::close, "\x03\xe9") : ""));
            if (!says_close) {
                shutdown(client.descriptor(), SHUT_WR);
            }
            CHECK((client.receive().values == values));
            CHECK(client.receive_frame().opcode == ws::close);
        }
    }

    auto plain = world.connect(false);
    auto secure = world.connect(true);
    plain.greet();
    secure.greet();
    auto unopened = world.connect(false);
    unopened.send("GET / HT");
    world.admin.call();
    world.daemon.process().signal(SIGTERM);
    for (auto* client : {&plain, &secure}) {
        CHECK(client->receive().code == "ShuttingDown");
        CHECK(client->closing_code() == 1000);
    }
    CHECK(world.daemon.process().wait().status == 0);
}

TEST_CASE("a web page may open a WebSocket only if its origin is listed") {
    WebWorld world;
    const auto from = [](const std::string& origin) { return "Origin: " + origin + "\r\n"; };
    const auto game = from("https://game.example");
    for (const bool uses_tls : {false, true}) {
        for (const auto& header : {game, from("http://localhost:8080"), std::string()}) {
            CHECK_THAT(world.connect(uses_tls).ask(ws::request(header)), contains(" 101 "));
        }
        // What follows a refused request is never taken for frames.
        const auto eager = hello_frame() + request_frame(1, {world.counter.spawn(1)});
        for (const auto& after : {ws::message(eager), eager}) {
            check_refused(world.connect(uses_tls),
                          ws::request(from("http://other.example")) + after, "403",
                          "--allow-origin http://other.example");
        }
    }
    await_logged(world.daemon.process(), "--allow-origin http://other.example");
    CHECK(world.admin.statistics().entities == 0);

    for (const auto& headers :
         {from("http://game.example"), from("https://game.example:8443"),
          from("https://game.example.org"), from("https://a.game.example"),
          from("https://game.example@other.example"), from("http://localhost"),
          from("http://127.0.0.1:8080"), from("null"), from(""), from("\xc2\x9b[2J"), game + game,
          from("") + game, game + from("http://other.example"), game + " folded\r\n",
          from("https://game.example, https://game.example"),
          std::string("oRIGIN:http://other.example\r\n")}) {
        check_refused(world.connect(false), ws::request(headers), "403", "--allow-origin");
    }
    CHECK_THAT(world.daemon.process().errors(), !contains("\xc2\x9b"));
}

TEST_CASE("WebSocket ports keep the rules about tokens and loopback and refuse bad flags") {
    const auto refusal = [](const Words& flags) { return usage_error({}, flags); };
    CHECK_THAT(refusal({"--listen", "ws:0.0.0.0:0"}), contains("ws:0.0.0.0:0 is beyond loopback"));
    CHECK_THAT(refusal({"--listen", "wss:127.0.0.1:0"}), contains("needs both --tls-cert"));
    CHECK_THAT(refusal({"--listen", "ws://127.0.0.1:0"}), contains("without slashes"));
    CHECK_THAT(refusal({"--allow-origin", "http://a.example"}), contains("would do nothing"));
    CHECK_THAT(usage_error({"ECSD_ALLOW_ORIGIN=*"}, {"--listen", "ws:127.0.0.1:0"}),
               contains("ECSD_ALLOW_ORIGIN: \"*\" is not an origin"));

    const std::string token(16, 't');
    Daemon daemon({"--listen", "ws:0.0.0.0:0"}, {"ECSD_TOKEN=" + token});
    const auto address = daemon.next_address();
    await_logged(daemon.process(), "listen on wss:HOST:PORT");
    check_refused(WebSocketClient(address), ws::request("Origin: http://127.0.0.1\r\n"), "403",
                  "--allow-origin http://127.0.0.1");
    CHECK(WebSocketClient(address).greet({.token = token}).kind == "Welcome");
    WebSocketClient stranger(address);
    CHECK(stranger.greet().code == "AccessDenied");
    CHECK(stranger.closing_code() == 1000);
}

TEST_CASE("SIGHUP gives new wss connections the new certificate") {
    WebWorld world;
    auto before = world.connect(true);
    before.greet();
    Authority other;
    const auto renewed = other.issue();
    std::filesystem::rename(renewed.chain, world.certificate.chain);
    std::filesystem::rename(renewed.key, world.certificate.key);
    world.daemon.process().signal(SIGHUP);
    await_logged(world.daemon.process(), "reloaded the TLS certificate");
    CHECK(WebSocketClient(world.wss_address, other.file()).greet().kind == "Welcome");
    CHECK(before.call().kind == "Reply");
}

TEST_CASE("a client that does not fit a WebSocket port is told so in its own protocol") {
    WebWorld world;
    for (const auto& address : {world.ws_address, world.wss_address}) {
        check_error(RawClient(address).greet({}), "Error", "Malformed", "speaks only WebSocket");
    }
    TlsClient secure(world.wss_address, world.authority.file());
    REQUIRE(secure.shake_hands());
    secure.send(hello_frame());
    check_error(secure.receive(), "Error", "Malformed", "speaks only WebSocket");
    CHECK(secure.ends_cleanly());
    CHECK(!TlsClient(world.ws_address, world.authority.file()).shake_hands());
    await_logged(world.daemon.process(), "does not speak TLS; connect to ws://");

    const auto good = ws::request();
    check_refused(WebSocketClient(world.wss_address), good, "400", "connect to wss://");
    check_refused(WebSocketClient(world.daemon.address()), good, "400", "--listen ws:HOST:PORT");
    for (const auto& [request, status, words] :
         std::vector<std::tuple<std::string, std::string, std::string>>{
             {"GET / HTTP/1.1\r\nHost: a\r\n\r\n", "426", "speaks only WebSocket"},
             {"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nbody", "426", "speaks only WebSocket"},
             {replaced(good, "GET", "PUT"), "426", "speaks only WebSocket"},
             {replaced(good, "HTTP/1.1", "HTTP/1.0"), "426", "over HTTP/1.1"},
             {replaced(good, ", Upgrade", ""), "426", "Upgrade and Connection"},
             {replaced(good, "websocket", "h2c"), "426", "speaks only WebSocket"},
             {replaced(good, ": 13", ": 8"), "426", "Version must be 13"},
             {replaced(good, "dGhl", "d"), "400", "Key must be 16 bytes"},
             {replaced(good, "dGhl", "!!!!"), "400", "Key must be 16 bytes"},
             {replaced(good, "Host:", "Ho\x01st:"), "400", "invalid character in header"},
             {ws::request(repeated("A: b\r\n", 5000)), "431", "over 16 KiB"}}) {
        check_refused(world.connect(false), request, status, words);
    }
}

TEST_CASE("a frame that breaks WebSocket's rules ends the connection after the earlier replies") {
    WebWorld world;
    const auto begun = ws::frame(ws::binary);
    for (const auto& [bytes, code, words] :
         std::vector<std::tuple<std::string, unsigned, std::string>>{
             {ws::frame(ws::last | ws::text, "hello"), 1003, "in binary messages"},
             {"\x82\x01x", 1002, "is not masked"},
             {ws::frame(ws::last | 0x40 | ws::binary), 1002, "reserved bit"},
             {ws::frame(ws::last | 0x3), 1002, "reserved bit or opcode"},
             {ws::frame(ws::last | 0xB), 1002, "reserved bit or opcode"},
             {ws::frame(ws::continuation, "x"), 1002, "continues no message"},
             {begun + begun, 1002, "within another"},
             {ws::frame(ws::ping), 1002, "control frame in fragments"},
             {ws::frame(ws::last | ws::ping, std::string(126, 'p')), 1002, "invalid length"},
             {ws::frame(ws::binary, "x", UINT64_MAX), 1002, "invalid length"},
             {ws::frame(ws::binary, size_prefix(1U << 30U), INT64_MAX), 1000, "--max-frame-bytes"},
             {ws::message("\x01") + ws::frame(ws::last | ws::close), 1000, "1 bytes into"}}) {
        CAPTURE(words);
        auto client = world.connect(false);
        client.greet();
        // Input that was never read must not reset the connection.
        client.send(ws::message(request_frame(7)) + bytes + std::string(100'000, 'x'));
        CHECK(client.receive().number == 7);
        CHECK_THAT(client.receive().error, contains(words));
        CHECK(client.closing_code() == code);
    }
}

TEST_CASE("before admission a WebSocket has the bytes for the largest Hello and no more") {
    WebWorld world;
    const auto ping = ws::frame(ws::last | ws::ping, "ping");
    for (const auto& flood :
         {repeated(ping, 5000),
          ws::frame(ws::binary) + repeated(ws::frame(ws::continuation), 9000)}) {
        auto stranger = world.connect(false);
        stranger.ask();
        stranger.send(flood);
        check_error(stranger.receive(), "Error", "LimitExceeded", "32 KiB of WebSocket frames");
        CHECK(stranger.closing_code() == 1008);

        auto admitted = world.connect(false);
        admitted.greet();
        admitted.send(flood + ws::frame(ws::last | ws::ping, "end"));
        while (admitted.receive_frame().payload != "end") {
        }
    }

    auto boaster = world.connect(false);
    boaster.ask();
    boaster.send(ws::frame(ws::binary, size_prefix(4097), INT64_MAX));
    CHECK_THAT(boaster.receive().error, contains("over the limit of 4 KiB"));

    auto hello = hello_frame();
    hello.replace(0, 4, size_prefix(4096)).resize(4096);
    std::string bytewise;
    for (const char& byte : hello) {
        bytewise += ws::message({&byte, 1});
    }
    auto slow = world.connect(false);
    slow.ask(ws::request("Cookie: " + std::string(16'000, 'c') + "\r\n") + bytewise);
    CHECK(slow.receive().kind == "Welcome");
}

TEST_CASE("pings do not put off a WebSocket's time to be admitted") {
    WebWorld world;
    auto halting = world.connect(false);
    halting.send("GET / HTTP/1.1\r\n");
    auto pinging = world.connect(false);
    pinging.ask();
    ws::ServerFrame frame;
    do {
        pollfd input{halting.descriptor(), POLLIN, 0};
        poll(&input, 1, 100);
        pinging.send(ws::frame(ws::last | ws::ping));
        frame = pinging.receive_frame();
    } while (frame.opcode == ws::pong);
    CHECK_THAT(frame.payload, contains("no whole Hello arrived within 5 seconds"));
    CHECK(halting.rest().empty());
}

TEST_CASE("a WebSocket that does not read holds up its own requests and nothing else") {
    WebWorld world;
    const auto values = world.spawn(50'000);
    constexpr std::size_t queries = 20;
    const auto query = ws::message(request_frame(1, {world.counter.query()})) +
                       ws::frame(ws::last | ws::ping, "ping");
    for (const bool uses_tls : {false, true}) {
        const std::string name = uses_tls ? "secure" : "plain";
        auto client = world.connect(uses_tls);
        client.greet({.name = name});
        for (std::size_t i = 0; i < queries; ++i) {
            client.send(query);
            world.admin.call();
        }
        const auto stalled = world.admin.statistics().clients.at(name);
        CHECK(stalled.requests < queries);
        CHECK(stalled.buffered_bytes < 4 * mebibyte);
        for (std::size_t i = 0; i < queries; ++i) {
            CHECK((client.receive().values == values));
        }
        CHECK(!client.pongs.empty());
    }
}

}  // namespace ecsd::test::websocket_test
