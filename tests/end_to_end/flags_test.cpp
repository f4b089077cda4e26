#include "end_to_end/served_world.hpp"

namespace ecsd::test::flags_test {

/// A frame of a little over `bytes` that spawns entities.
std::string bulky_frame(Counter counter, std::size_t bytes, bool more) {
    const std::vector<std::uint64_t> values(bytes / sizeof(std::uint64_t));
    const auto count = static_cast<std::uint32_t>(values.size());
    return request_frame(1, {counter.spawn_column(count, values)}, {.more = more});
}

TEST_CASE("help gives the default address as loopback") {
    const auto help = run({ECSD_PROGRAM, "--memory", "--help"});
    CHECK(help.status == 0);
    CHECK_THAT(help.out, contains("127.0.0.1:7340"));
}

TEST_CASE("a bad flag exits with status 2 and says what is wrong") {
    struct Mistake {
        std::vector<std::string> flags;
        std::string words;
    };
    const std::vector<Mistake> mistakes{
        {{"--max-conections", "5"}, "--max-connections"},
        {{"stray"}, "\"stray\" is not a command"},
        {{"--listen", "127.0.0.1"}, "HOST:PORT"},
        {{"--listen", "127.0.0.1:65536"}, "65535"},
        {{"--listen", "unix:"}, "the path"},
        {{"--listen"}, "--listen"},
        {{"--log-level", "loud"}, "--log-level"},
        {{"--log-rate", ""}, "--log-rate"},
        {{"--log-lines", "9"}, "--log-lines"},
        {{"--max-connections", "0"}, "--max-connections"},
        {{"--max-entities", "-1"}, "--max-entities"},
        {{"--max-tables", "5k"}, "--max-tables"},
        {{"--max-work", "99999999999999999999"}, "--max-work"},
        {{"--max-frame-bytes", "2GiB"}, "256 KiB to 1 GiB"},
        {{"--max-reply-bytes", "1KiB"}, "256 KiB to 1 TiB"},
        {{"--max-request-bytes", "5parsecs"}, "--max-request-bytes"},
        {{"--max-buffer-bytes", "16777217TiB"}, "--max-buffer-bytes"}};
    for (const auto& [flags, words] : mistakes) {
        INFO(flags.front() << ' ' << flags.back());
        std::vector<std::string> arguments{ECSD_PROGRAM, "--memory", "--listen", "127.0.0.1:0"};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        Process process(arguments);
        const bool started = process.read_line().has_value();
        CHECK(!started);
        if (!started) {
            const auto finished = process.wait();
            CHECK(finished.status == 2);
            CHECK_THAT(finished.err, contains(words));
        }
    }
}

TEST_CASE("the welcome gives the limits that the flags set") {
    const Daemon daemon({"--max-frame-bytes", "0300000", "--max-request-bytes", "2MiB",
                         "--max-reply-bytes", "5gb", "--max-entities", "0100"});
    RawClient client(daemon.address());
    client.send(hello_frame());
    const auto limits = client.receive().welcome.limits;
    CHECK(limits.at("frame_bytes") == 300'000);
    CHECK(limits.at("request_bytes") == 2 * mebibyte);
    CHECK(limits.at("reply_bytes") == 5 * kibibyte * mebibyte);
    CHECK(limits.at("entities") == 100);
    CHECK(limits.at("commands") == 10'000'000);
}

TEST_CASE("a client over max-connections is turned away until another leaves") {
    ServedWorld world({"--max-connections", "2"});
    RawClient second(world.unix_address, "second");
    RawClient third(world.tcp_address);
    third.send(hello_frame());
    check_error(third.receive(), "Error", "LimitExceeded", "--max-connections");

    second.close();
    world.await_departure("second");
    CHECK(RawClient(world.tcp_address, "fourth").statistics().client_count == 2);
}

TEST_CASE("a request over max-entities or max-tables or max-work is refused") {
    SECTION("entities") {
        ServedWorld world({"--max-entities", "10"});
        CHECK(world.admin.call({world.counter.spawn(10)}).code.empty());
        check_error(world.admin.call({world.counter.spawn(1)}), "Reply", "LimitExceeded",
                    "--max-entities");
    }
    SECTION("tables") {
        ServedWorld world({"--max-tables", "1"});
        const auto other = world.admin.call({define_counter("Other")}).defined;
        CHECK(world.admin.call({world.counter.spawn(1)}).code.empty());
        check_error(world.admin.call({other.spawn(1)}), "Reply", "LimitExceeded", "--max-tables");
    }
    SECTION("work") {
        ServedWorld world({"--max-work", "10000"});
        const auto write = world.counter.set_all(1);
        CHECK(world.admin.call({world.counter.spawn(1000), write}).code.empty());
        check_error(world.admin.call(Commands(11, write)), "Reply", "LimitExceeded", "--max-work");
    }
}

TEST_CASE("a frame may be exactly max-frame-bytes and no larger") {
    const auto frame = request_frame(1, {write_log(std::string(300'000, 'x'))});
    ServedWorld world({"--max-frame-bytes", std::to_string(frame.size())});
    world.admin.send(frame + size_prefix(frame.size() + 1));
    CHECK(world.admin.receive().counts.size() == 1);
    check_error(world.admin.receive(), "Error", "LimitExceeded", "--max-frame-bytes");
}

TEST_CASE("a staged request over a limit is refused at once and its other frames are dropped") {
    const std::string flag = GENERATE("--max-request-bytes", "--max-buffer-bytes");
    ServedWorld world({flag, "1MiB"});
    const auto before = world.admin.world_hash();
    const auto part = bulky_frame(world.counter, 400 * kibibyte, true);
    RawClient client(world.tcp_address, "importer");
    client.send(part + part + part);
    check_error(client.receive(), "Reply", "LimitExceeded", flag);
    CHECK(world.admin.statistics().buffered_bytes < part.size());

    client.send(part + bulky_frame(world.counter, 80, false) + request_frame(2, {hash()}));
    const auto next = client.receive();
    CHECK(next.number == 2);
    CHECK(next.hash == before);
}

TEST_CASE("a reply over max-reply-bytes refuses its request") {
    ServedWorld world({"--max-reply-bytes", "256KiB"});
    const auto before = world.admin.call({world.counter.spawn(20'000), hash()}).hash;
    check_error(world.admin.call({world.counter.set_all(1), world.counter.query()}), "Reply",
                "LimitExceeded", "--max-reply-bytes");
    CHECK(world.admin.world_hash() == before);
}

TEST_CASE("once max-buffer-bytes is used up large replies are refused and small ones go on") {
    ServedWorld world({"--max-buffer-bytes", "4MiB"});
    world.admin.call({world.counter.spawn(200'000)});
    RawClient stalled(world.unix_address, "stalled");
    stalled.send(request_frame(1, {world.counter.query()}));
    wait_until([&] { return world.admin.statistics().clients.at("stalled").requests == 1; });

    check_error(world.admin.call({world.counter.query()}), "Reply", "LimitExceeded",
                "--max-buffer-bytes");
    CHECK(world.admin.call({world.counter.spawn(1)}).code.empty());
    CHECK(stalled.receive().values.size() == 200'000);
    stalled.call();
    CHECK(world.admin.call({world.counter.query()}).values.size() == 200'001);
}

}  // namespace ecsd::test::flags_test
