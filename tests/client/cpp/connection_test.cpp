#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/socket.h>

#include "client/cpp/game.hpp"
#include "client/cpp/support/fake_server.hpp"

namespace ecsd::test {

using namespace std::chrono_literals;

TEST_CASE("the address comes from the options and then from the environment") {
    TestWorld first;
    TestWorld second;
    ::setenv("ECSD_SERVER", first.daemon.address().c_str(), 1);
    CHECK(connect().value().server().world == first.client.server().world);
    CHECK(second.connect().server().address == second.daemon.address());
    ::unsetenv("ECSD_SERVER");
}

TEST_CASE("a client works over a Unix socket and through a host name") {
    const TemporaryDirectory directory;
    const auto path = "unix:" + (directory.path() / "socket").string();
    TestWorld world(game_components(), {"--listen", path});
    const auto port = world.daemon.address().substr(world.daemon.address().rfind(':'));

    auto client = connect({.address = GENERATE(true, false) ? path : "localhost" + port}).value();
    const auto positions = numbered_positions(100'000);
    CHECK((positions_of(client, client.spawn(100'000, positions).value()) == positions));
}

TEST_CASE("an idle connection is probed, so that a vanished host is noticed within the timeout") {
    TestWorld world;
    const auto client = connect({.address = world.daemon.address(), .timeout = 28s}).value();
    std::vector<int> silences_s;
    for (int descriptor = 0; descriptor < 256; ++descriptor) {
        const auto option = [&](int level, int name) {
            int value = 0;
            socklen_t size = sizeof value;
            ::getsockopt(descriptor, level, name, &value, &size);
            return value;
        };
        if (option(SOL_SOCKET, SO_KEEPALIVE) != 0) {
            silences_s.push_back(option(IPPROTO_TCP, TCP_KEEPIDLE) +
                                 option(IPPROTO_TCP, TCP_KEEPINTVL) *
                                     option(IPPROTO_TCP, TCP_KEEPCNT));
        }
    }
    CHECK(std::ranges::count(silences_s, 28) == 1);
}

TEST_CASE("a failure to connect says where and why") {
    const TemporaryDirectory directory;
    const auto path = "unix:" + (directory.path() / "nobody").string();
    const auto error = error_of(connect({.address = path}));
    CHECK(error.code == ErrorCode::no_connection);
    CHECK_THAT(error.message, contains(path));
    CHECK(error_of(connect({.address = "no port"})).code == ErrorCode::invalid_argument);
}

TEST_CASE("a client that is closed sends nothing more") {
    TestWorld world;
    auto client = world.connect();
    client.close();
    client.close();
    CHECK_FALSE(client.is_open());
    CHECK(error_of(client.spawn()).code == ErrorCode::no_connection);
    CHECK(world.client.count().value() == 0);
}

TEST_CASE("a client can insist on a world and a position") {
    TestWorld world;
    world.client.spawn().value();
    Options options{.address = world.daemon.address(),
                    .world = world.client.server().world,
                    .position = world.client.position()};
    CHECK(connect(options));

    options.position->epoch += 1;
    CHECK(error_of(connect(options)).code == ErrorCode::history_lost);
    options.world->low += 1;
    CHECK(error_of(connect(options)).code == ErrorCode::wrong_world);
}

TEST_CASE("a server of another protocol is recognised as such") {
    const FakeServer server([](Peer& peer) {
        peer.send(std::as_bytes(std::span<const char>(std::string_view("HTTP/1.1 400\r\n\r\n"))));
        peer.await_hang_up();
    });
    const auto error = error_of(connect({.address = server.address()}));
    CHECK(error.code == ErrorCode::malformed);
    CHECK_THAT(error.message, contains("ecsd server"));
}

TEST_CASE("a server that never greets times out") {
    const FakeServer server([](Peer& peer) { peer.await_hang_up(); });
    CHECK(error_of(connect({.address = server.address(), .connect_timeout = 50ms})).code ==
          ErrorCode::timed_out);
}

TEST_CASE("a reply that comes after a time-out is never taken for the next") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        const auto late = peer.read_number();
        peer.read();
        const auto next = peer.read_number();
        peer.reply(late, counts({1}));
        peer.reply(next, counts({2}));
    });
    auto client = server.connect({.timeout = 50ms});
    auto ticket = client.batch().send();

    CHECK(error_of(client.count()).code == ErrorCode::timed_out);
    CHECK(error_of(ticket.receive()).code == ErrorCode::timed_out);
    CHECK_FALSE(client.is_open());
    CHECK(error_of(client.count()).code == ErrorCode::no_connection);
}

TEST_CASE("a read that times out is not sent again, even by a client that reconnects") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        peer.await_hang_up();
    });
    // Nobody greets a second connection, so a client that made one would outlast the tests.
    auto client =
        connect({.address = server.address(), .timeout = 50ms, .reconnect_timeout = 1h}).value();
    CHECK(error_of(client.count()).code == ErrorCode::timed_out);
    CHECK_FALSE(client.is_open());
}

TEST_CASE("writing to a server that does not read times out") {
    std::promise<void> given_up;
    const FakeServer server([&](Peer& peer) {
        peer.welcome();
        given_up.get_future().wait();
    });
    const auto result = server.connect({.timeout = 50ms}).expect(std::vector<Entity>(8'000'000));
    given_up.set_value();
    CHECK(error_of(result).code == ErrorCode::timed_out);
}

TEST_CASE("writing to a server that has gone gives its reason and no signal") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        peer.read();
        peer.send_message([](Builder& builder) {
            return wire::CreateErrorDirect(builder, wire::ErrorCode::ShuttingDown, "goodbye");
        });
    });
    auto client = server.connect();
    (void)client.batch().send();
    server.join();

    CHECK(error_of(client.expect(std::vector<Entity>(8'000'000))).code == ErrorCode::shutting_down);
    CHECK_THAT(error_of(client.count()).message, contains("goodbye"));
}

TEST_CASE("replies that came before a hang-up are kept") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        const auto first = peer.read_number();
        peer.read();
        peer.reply(first, counts({7}));
    });
    auto client = server.connect();
    auto batch = client.batch();
    const auto count = batch.count();
    auto answered = batch.send();

    CHECK(error_of(client.count()).code == ErrorCode::no_connection);
    CHECK(answered.receive().value()[count] == 7);
}

TEST_CASE("signals do not disturb a waiting client") {
    struct sigaction ignore{};
    ignore.sa_handler = [](int /*signal*/) {};
    ::sigaction(SIGUSR1, &ignore, nullptr);
    const FakeServer server([waiter = ::pthread_self()](Peer& peer) {
        peer.welcome();
        const auto number = peer.read_number();
        for (int i = 0; i < 20; ++i) {
            ::pthread_kill(waiter, SIGUSR1);
            std::this_thread::sleep_for(1ms);
        }
        peer.reply(number, counts({7}));
    });
    CHECK(server.connect().count().value() == 7);
}

TEST_CASE("a refusal's wording counts the user's commands") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        int pieces = 0;
        for (bool more = true; more;) {
            const auto frame = peer.read();
            const auto* request = frame.message().body_as_Request();
            pieces += static_cast<int>(request->commands()->size());
            more = request->more();
        }
        peer.refuse(1, pieces - 1, "command " + std::to_string(pieces - 1) + " is wrong");
    });
    auto client = server.connect();
    auto batch = client.batch();
    batch.expect(std::vector<Entity>(500'000));
    batch.count();
    CHECK(error_of(batch.execute()).message == "command 1 is wrong");
}

}  // namespace ecsd::test
