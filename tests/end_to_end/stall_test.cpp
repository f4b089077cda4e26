// Work that would keep other clients, or a signal, waiting.

#include <csignal>
#include <cstdint>
#include <fstream>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "end_to_end/served_world.hpp"
#include "end_to_end/websocket_client.hpp"
#include "support/model/model_request.hpp"
#include "support/optimised.hpp"

namespace ecsd::test::stall_test {

std::string encoded(const model::Request& request) {
    std::string bytes;
    for (const Frame& frame : model::encode(request, 1)) {
        bytes.append(reinterpret_cast<const char*>(frame.bytes().data()), frame.size());
    }
    return bytes;
}

/// In the kernel's ticks.
std::uint64_t processor_time(pid_t process) {
    constexpr int fields_before = 13;
    std::ifstream stat(fmt::format("/proc/{}/stat", process));
    std::string field;
    for (int i = 0; i < fields_before; ++i) {
        stat >> field;
    }
    std::uint64_t ticks = 0;
    stat >> ticks;
    return ticks;
}

/// A world, and a read of it that would take many minutes.
struct LargeWorld : ServedWorld {
    explicit LargeWorld(const std::string& time_limit)
        : ServedWorld({"--max-request-time", time_limit, "--max-work", "1000000000000000",
                       "--listen", "ws:127.0.0.1:0"}) {
        REQUIRE(admin.call({counter.spawn(1'000'000)}).code.empty());
    }

    static std::string endless_read() {
        model::Query count{{.condition = "Counter.value == 1"}};
        for (int i = 2; i <= 1000; ++i) {
            count.filter.condition += fmt::format(" or Counter.value == {}", i);
        }
        return encoded(model::Request(200, count));
    }

    /// Returns once the server is deep in the read.
    template <class Client>
    void start_endless_read(Client& client, const std::string& bytes = endless_read()) {
        constexpr std::uint64_t busy_ticks = 30;
        const auto before = processor_time(daemon.process().pid());
        client.send(bytes);
        wait_until([&] {
            client.send({});
            return processor_time(daemon.process().pid()) > before + busy_ticks;
        });
    }
};

TEST_CASE("a request that runs too long is refused and logged though its client has half-closed") {
    LargeWorld world("100ms");
    for (const auto& address : {world.tcp_address, world.unix_address}) {
        RawClient client(address, "hog");
        client.send(LargeWorld::endless_read());
        client.finish_sending();
        check_error(client.receive(), "Reply", "LimitExceeded", "0.1s (--max-request-time)");
    }
    await_logged(world.daemon.process(), "a slow request from \"hog\"");
    CHECK_THAT(world.daemon.process().errors(), contains("200 Query"));
}

TEST_CASE("a read is given up when its client goes") {
    LargeWorld world("1d");
    for (const auto& address : {world.tcp_address, world.unix_address}) {
        RawClient client(address, "hog");
        world.start_endless_read(client);
        client.close();
        CHECK(world.admin.call().code.empty());
    }
    {
        WebSocketClient client(world.daemon.next_address());
        client.greet();
        world.start_endless_read(client, websocket::message(LargeWorld::endless_read()));
        client.send(websocket::frame(websocket::last | websocket::close));
    }
    CHECK(world.admin.call().code.empty());
    await_logged(world.daemon.process(), "its client has gone");
}

TEST_CASE("a signal stops the daemon in the middle of a request") {
    LargeWorld world("1d");
    RawClient client(world.tcp_address, "hog");
    world.start_endless_read(client);
    world.daemon.process().signal(GENERATE(SIGTERM, SIGINT));
    check_error(client.receive(), "Error", "ShuttingDown", "shutting down");
    const auto finished = world.daemon.process().wait();
    CHECK(finished.status == 0);
    CHECK_THAT(finished.err, contains("gave up a request from \"hog\""));
}

TEST_CASE("recovery and replay have no time limit") {
    const TemporaryDirectory folder;
    const std::string data = folder.path() / "world";
    model::Update update{model::Filter{}, "Counter.value = 1"};
    for (int i = 0; i < 300; ++i) {
        update.assignments += " + Counter.value";
    }
    const auto updates = encoded(model::Request(3, update));
    Daemon first({"--data", data, "--max-request-time", "1d"});
    RawClient writer(first.address(), "writer");
    writer.call({writer.call({define_counter()}).defined.spawn(if_optimised(100'000, 10'000))});
    writer.send(updates);
    REQUIRE(writer.receive().error.empty());
    const auto hash = writer.world_hash();
    first.stop(SIGKILL);

    Process replay({ECSD_PROGRAM, "replay", data, "--serve", "--listen", "127.0.0.1:0",
                    "--max-request-time", "1ms"});
    CHECK(RawClient(listening_address(replay), "reader").world_hash() == hash);
    const Daemon second({"--data", data, "--max-request-time", "1ms"});
    CHECK(RawClient(second.address(), "reader").world_hash() == hash);
}

TEST_CASE("a time limit that is no time or is out of range is refused") {
    for (const auto* text : {"soon", "0s", "2d"}) {
        CHECK_THAT(usage_error({}, {"--memory", "--max-request-time", text}),
                   contains("--max-request-time"));
    }
}

TEST_CASE("entities of one deadline all expire while a client keeps the server busy") {
    ServedWorld world;
    world.admin.send(encoded({model::Spawn{.count = 300'000, .ttls_us = {0}}}));
    REQUIRE(world.admin.receive().error.empty());
    wait_until([&] {
        for (int i = 0; i < 100; ++i) {
            world.admin.call();
        }
        return world.admin.statistics().entities == 0;
    });
}

}  // namespace ecsd::test::stall_test
