#include <filesystem>

#include <sys/resource.h>

#include "end_to_end/served_world.hpp"

namespace ecsd::test::lifecycle_test {

namespace fs = std::filesystem;

std::vector<std::string> listen_on(const std::string& address) {
    return {ECSD_PROGRAM, "--memory", "--listen", address};
}

void check_cannot_listen(const std::string& address, const std::string& words) {
    Process process(listen_on(address));
    REQUIRE(!process.read_line());
    const auto finished = process.wait();
    CHECK(finished.status == 1);
    CHECK_THAT(finished.err, contains("cannot listen on " + address + ": " + words));
}

fs::path process_folder(const Process& process) {
    return fs::path("/proc") / std::to_string(process.pid());
}

/// How often a process has gone to sleep. One that spins never does.
std::uint64_t times_asleep(const Process& process) {
    const std::string label = "\nvoluntary_ctxt_switches:";
    const auto status = read_file(process_folder(process) / "status");
    return std::stoull(status.substr(status.find(label) + label.size()));
}

TEST_CASE("a port that is in use is refused") {
    ServedWorld world;
    check_cannot_listen(world.tcp_address, "Address already in use");
    CHECK(world.admin.call().kind == "Reply");
}

TEST_CASE("a Unix socket's file is replaced only if it is stale") {
    const TemporaryDirectory folder;
    const auto path = folder.path() / "socket";
    const auto address = "unix:" + path.string();

    SECTION("an ordinary file stays") {
        folder.write("socket", "precious");
        check_cannot_listen(address, "Address already in use");
        CHECK(read_file(path) == "precious");
    }
    SECTION("a live socket stays until its server stops") {
        Daemon first({"--listen", address});
        CHECK(first.process().read_line() == "listening on " + address);
        check_cannot_listen(address, "Address already in use");
        CHECK(RawClient(address, "tester").call().kind == "Reply");
        CHECK(first.stop().status == 0);
        CHECK(!fs::exists(path));
    }
    SECTION("a killed server's socket is replaced") {
        Daemon({"--listen", address}).stop(SIGKILL);
        REQUIRE(fs::is_socket(path));
        const Daemon second({"--listen", address});
        CHECK(RawClient(address, "tester").call().kind == "Reply");
    }
    SECTION("a server that stops leaves its successor's socket") {
        Daemon first({"--listen", address});
        fs::remove(path);
        const Daemon second({"--listen", address});
        CHECK(first.stop().status == 0);
        CHECK(fs::is_socket(path));
    }
}

TEST_CASE("a signal stops the server after the replies that it owes") {
    const int signal = GENERATE(SIGINT, SIGTERM);
    ServedWorld world;
    world.admin.call({world.counter.spawn(200'000)});
    RawClient follower(world.tcp_address, "follower");
    follower.call({read_log({.tail = 0, .follow = true})});
    RawClient client(world.unix_address, "reader");
    client.send(request_frame(1, {world.counter.query()}) + request_frame(2));
    wait_until([&] { return world.admin.statistics().clients.at("reader").requests == 1; });

    world.daemon.process().signal(signal);
    check_error(world.admin.receive(), "Error", "ShuttingDown", "shutting down");
    CHECK(!fs::exists(world.folder.path() / "socket"));
    CHECK(client.receive().values.size() == 200'000);
    CHECK(client.receive().code == "ShuttingDown");
    CHECK(client.rest().empty());
    CHECK(follower.receive().lines.at(0).text ==
          (signal == SIGINT ? "stopping on SIGINT" : "stopping on SIGTERM"));
    CHECK(follower.receive().code == "ShuttingDown");
    CHECK(world.daemon.process().wait().status == 0);
}

TEST_CASE("SIGHUP leaves a server that has no certificate running") {
    ServedWorld world;
    world.daemon.process().signal(SIGHUP);
    await_logged(world.daemon.process(), "nothing to reload");
    CHECK(world.admin.call({}).kind == "Reply");
}

TEST_CASE("a slow client that is still sending gets its replies from a stopping server") {
    ServedWorld world;
    world.admin.call({world.counter.spawn(25'000)});
    // More than the client's socket takes, so the rest waits in the server's.
    RawClient slow(world.tcp_address, "slow");
    slow.send(request_frame(1, {world.counter.query()}));
    wait_until([&] { return world.admin.statistics().clients.at("slow").requests == 1; });
    const RawClient idle(world.unix_address, "idle");

    world.daemon.process().signal(SIGTERM);
    idle.await_hang_up();
    slow.send(request_frame(2));
    CHECK(slow.receive().values.size() == 25'000);
    CHECK(slow.receive().code == "ShuttingDown");
    CHECK(world.daemon.process().wait().status == 0);
}

TEST_CASE("a client that never reads cannot keep the server from stopping") {
    ServedWorld world;
    world.admin.call({world.counter.spawn(200'000)});
    RawClient stalled(world.unix_address, "stalled");
    stalled.send(request_frame(1, {world.counter.query()}));
    wait_until([&] { return world.admin.statistics().clients.at("stalled").requests == 1; });
    world.daemon.process().signal(SIGTERM);
    REQUIRE(world.admin.receive().code == "ShuttingDown");

    SECTION("after a time") {}
    SECTION("on a second signal") {
        world.daemon.process().signal(SIGINT);
    }
    CHECK(world.daemon.process().wait().status == 0);
}

TEST_CASE("a server that is out of descriptors neither spins nor stops") {
    ServedWorld world;
    const Process& process = world.daemon.process();
    const auto has_complained = [&] {
        return process.errors().find("cannot accept connections") != std::string::npos;
    };
    rlimit plenty{};
    REQUIRE(prlimit(process.pid(), RLIMIT_NOFILE, nullptr, &plenty) == 0);
    const rlimit scarce{3, plenty.rlim_max};
    // UBSan opens a pipe the first time that it checks a type, so this must not be the first ping.
    world.admin.call();
    REQUIRE(prlimit(process.pid(), RLIMIT_NOFILE, &scarce, nullptr) == 0);

    RawClient waiting(world.tcp_address);
    waiting.send(hello_frame());
    wait_until(has_complained);
    const auto before = times_asleep(process);
    wait_until([&] { return times_asleep(process) >= before + 3; });
    CHECK(world.admin.call().kind == "Reply");

    REQUIRE(prlimit(process.pid(), RLIMIT_NOFILE, &plenty, nullptr) == 0);
    CHECK(waiting.receive().kind == "Welcome");
    const auto errors = process.errors();
    CHECK(errors.find("cannot accept") == errors.rfind("cannot accept"));
}

}  // namespace ecsd::test::lifecycle_test
