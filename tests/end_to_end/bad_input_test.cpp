#include "end_to_end/served_world.hpp"
#include "support/random.hpp"

namespace ecsd::test::bad_input_test {

struct Fault {
    std::string what;
    std::string bytes;
    std::string code;
    std::string words;
};

std::string overwritten(std::string frame, std::size_t offset, std::string_view bytes) {
    return frame.replace(offset, bytes.size(), bytes);
}

/// Each fault is followed by a write, which must not run.
void check_faults(ServedWorld& world, bool after_hello, const std::vector<Fault>& faults) {
    const auto before = world.admin.call({world.counter.spawn(3, 7), hash()});
    for (const Fault& fault : faults) {
        INFO(fault.what);
        RawClient client(world.tcp_address);
        if (after_hello) {
            client.send(hello_frame() + request_frame(41));
        }
        client.send(fault.bytes + request_frame(99, {world.counter.spawn(1)}));
        if (after_hello) {
            CHECK(client.receive().kind == "Welcome");
            CHECK(client.receive().number == 41);
        }
        check_error(client.receive(), "Error", fault.code, fault.words);
        CHECK(client.rest().empty());
        CHECK(world.admin.world_hash() == before.hash);
    }
}

TEST_CASE("a connection that does not open with a good Hello is told why and harms nobody") {
    ServedWorld world;
    RawClient first(world.tcp_address);
    first.send(hello_frame());
    const auto welcome = first.receive().welcome;
    const auto [epoch, sequence] = welcome.position;
    const Pair other_world{welcome.world[0], welcome.world[1] + 1};

    check_faults(
        world, false,
        {{"no Hello", "", "Malformed", "expected a Hello"},
         {"version 0", hello_frame({.version = 0}), "UnsupportedVersion", "server speaks 1"},
         {"no name", hello_frame({.name = ""}), "InvalidArgument", "1 to 64 bytes"},
         {"long name", hello_frame({.name = std::string(65, 'n')}), "InvalidArgument", "1 to 64"},
         {"name not UTF-8", hello_frame({.name = "\xff"}), "InvalidArgument", "UTF-8"},
         {"the server's name", hello_frame({.name = "ecsd"}), "InvalidArgument", "choose another"},
         {"other world", hello_frame({.world = other_world}), "WrongWorld", "holds world"},
         {"other epoch", hello_frame({.position = Pair{epoch + 1, 0}}), "HistoryLost", "epoch"},
         {"the future", hello_frame({.position = Pair{epoch, sequence + 2}}), "HistoryLost",
          "not in this world's history"},
         {"large Hello", hello_frame({.token = std::string(4096, 't')}), "Malformed", "4 KiB"},
         {"inline Redis", "PING\r\n", "Malformed", "this is ecsd"},
         {"Redis", "*1\r\n$4\r\nPING\r\n", "Malformed", "this is ecsd"},
         {"zeros", std::string(64, '\0'), "Malformed", "ECSD"}});
}

TEST_CASE("a Hello may name a later version, this world, and any moment of its history") {
    ServedWorld world;
    RawClient first(world.tcp_address);
    first.send(hello_frame({.version = 2}));
    const auto welcome = first.receive().welcome;
    CHECK(welcome.version == 1);
    REQUIRE(welcome.position[1] == 1);

    for (const std::uint64_t sequence : {0, 1}) {
        RawClient client(world.unix_address);
        client.send(hello_frame({.name = std::string(64, 'n'),
                                 .token = "ignored",
                                 .world = welcome.world,
                                 .position = Pair{welcome.position[0], sequence}}));
        CHECK(client.receive().kind == "Welcome");
    }
}

TEST_CASE("a bad frame ends its connection after the earlier replies and harms nobody") {
    ServedWorld world;
    const auto write = request_frame(1, {world.counter.spawn(1)});
    const auto opening = request_frame(1, {world.counter.spawn(1)}, {.more = true});
    check_faults(
        world, true,
        {{"second Hello", hello_frame(), "Malformed", "expected a Request"},
         {"empty frame", size_prefix(4), "Malformed", "a frame of 4 bytes"},
         {"wrong identifier", overwritten(write, 8, "JUNK"), "Malformed", "ECSD"},
         {"wild root", overwritten(write, 4, "\xf0\xff\xff\x7f"), "Malformed", "not a valid"},
         {"short size", size_prefix(32) + write.substr(4, 28), "Malformed", "not a valid"},
         {"oversized", size_prefix(16 * mebibyte + 1), "LimitExceeded", "--max-frame-bytes"},
         {"largest size", "\xff\xff\xff\xff", "LimitExceeded", "4294967299 bytes"},
         {"interleaved requests", opening, "Malformed", "before request 1 had its last frame"}});
}

TEST_CASE("a frame that is cut short anywhere gets an error and does not run") {
    ServedWorld world;
    const auto before = world.admin.world_hash();
    const auto write = request_frame(1, {world.counter.spawn(1)});
    for (std::size_t length = 1; length < write.size(); ++length) {
        RawClient client(world.unix_address, "cut");
        client.send(write.substr(0, length));
        client.finish_sending();
        check_error(client.receive(), "Error", "Malformed",
                    "ended " + std::to_string(length) + " bytes into a frame");
    }
    CHECK(world.admin.world_hash() == before);
}

TEST_CASE("a damaged frame is answered and changes nothing if it is refused") {
    ServedWorld world({"--max-entities", "1000"});
    const auto intact = request_frame(1, {world.counter.spawn(2), write_log("hi"), stats(),
                                          read_log({.tail = 1}), world.counter.query()});
    Random random(1);
    for (std::size_t offset = 4; offset < intact.size(); ++offset) {
        CAPTURE(offset);
        auto damaged = intact;
        damaged[offset] = static_cast<char>(damaged[offset] ^ (1 + random.below(255)));
        const auto before = world.admin.world_hash();
        RawClient client(world.unix_address, "damaged");
        // If the damage has set `more`, this second frame brings an answer all the same.
        client.send(damaged + request_frame(2));
        if (!client.receive().code.empty()) {
            REQUIRE(world.admin.world_hash() == before);
        }
    }
}

TEST_CASE("an HTTP request gets an HTTP answer that says what this is") {
    ServedWorld world;
    const auto before = world.admin.world_hash();
    const auto upload =
        "POST /world HTTP/1.1\r\nContent-Length: 1048576\r\n\r\n" + std::string(mebibyte, 'x');
    for (const auto& request : {std::string("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"), upload}) {
        RawClient client(world.tcp_address);
        client.send(request);
        const auto response = client.rest();
        CHECK(response.starts_with("HTTP/1.1 400 "));
        const auto body = response.substr(response.find("\r\n\r\n") + 4);
        CHECK_THAT(body, contains("This is ecsd"));
        CHECK_THAT(response, contains("Content-Length: " + std::to_string(body.size()) + "\r\n"));
    }
    CHECK(world.admin.world_hash() == before);
}

TEST_CASE("a bad request is refused whole and its connection goes on") {
    ServedWorld world;
    const auto before = world.admin.call({hash()});
    RawClient client(world.tcp_address, "clumsy");
    const auto write = world.counter.spawn(1);
    const auto check_refused = [&](const Command& bad, const char* code, const char* words) {
        const auto reply = client.call({write, bad});
        check_error(reply, "Reply", code, words);
        CHECK(reply.command_at_fault == 1);
    };

    check_refused(world.counter.spawn_column(3, {1, 2}), "InvalidArgument", "16 bytes");
    check_refused(world.counter.spawn_column(1, {1, 2}), "InvalidArgument", "16 bytes");
    check_refused(unknown_command(), "UnsupportedFeature", "command type 200");
    check_refused(write_log("\xff"), "InvalidArgument", "UTF-8");
    check_refused(write_log("loud", Level{4}), "UnsupportedFeature", "no log level 4");
    check_refused(read_log({.level = Level{4}}), "UnsupportedFeature", "no log level 4");
    client.send(request_frame(9, {write}, {.features = {"teleport"}}));
    check_error(client.receive(), "Reply", "UnsupportedFeature", "\"teleport\"");

    const auto after = client.call({hash()});
    CHECK(after.hash == before.hash);
    CHECK(after.sequence == before.sequence);
}

}  // namespace ecsd::test::bad_input_test
