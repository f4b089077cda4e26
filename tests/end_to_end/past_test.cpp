#include <csignal>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include <sched.h>
#include <sys/resource.h>

#include "base/raw_bytes.hpp"
#include "end_to_end/served_world.hpp"
#include "end_to_end/tls_client.hpp"
#include "support/daemon/certificates.hpp"
#include "support/daemon/children.hpp"

namespace ecsd::test::past_test {

namespace fs = std::filesystem;
using Values = std::vector<std::uint64_t>;

Words joined(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

fs::path folder_of(pid_t pid) {
    return "/proc/" + std::to_string(pid);
}

/// A daemon whose one entity counts the sequence numbers, from 2 to 5.
struct WorldWithPast {
    explicit WorldWithPast(const Words& flags = {}) : daemon(joined({"--data", data}, flags)) {
        admin.call({counter.spawn(1, 2)});
        for (const std::uint64_t value : {3, 4, 5}) {
            admin.call({counter.set_all(value)});
        }
    }

    Message greet_once(const Hello& hello) const {
        return RawClient(daemon.address()).greet(hello);
    }
    std::vector<pid_t> readers() { return children_of(daemon.process().pid()); }
    pid_t only_reader() {
        wait_until([&] { return readers().size() == 1; });
        return readers().at(0);
    }

    TemporaryDirectory folder;
    std::string data = folder.path() / "world";
    Daemon daemon;
    RawClient admin{daemon.address(), "admin"};
    Counter counter = admin.call({define_counter()}).defined;
    RawClient past{daemon.address()};
};

/// The sequence numbers of the events that come, up to `last` or the end of the search.
template <class Client>
std::set<std::uint64_t> sequences_from(Client& client, std::uint64_t last = UINT64_MAX) {
    std::set<std::uint64_t> sequences;
    for (bool is_done = false; !is_done && !sequences.contains(last);) {
        const auto message = client.receive();
        INFO(message.error);
        REQUIRE((message.kind == "Events" && message.code.empty()));
        sequences.insert(message.event_sequences.begin(), message.event_sequences.end());
        is_done = message.done;
    }
    return sequences;
}

TEST_CASE("a connection to the past reads its own moment, and changes nothing") {
    WorldWithPast world;
    world.past.send(hello_frame({.at = "3"}) + request_frame(9, {world.counter.query()}));
    const auto welcome = world.past.receive().welcome;
    CHECK((welcome.at == 3U && welcome.position[1] == 3 && welcome.read_only));
    CHECK(welcome.world == world.greet_once({}).welcome.world);
    CHECK(world.past.receive().values == Values{3});

    world.admin.call({world.counter.set_all(6)});
    check_error(world.past.call({world.counter.set_all(7)}), "Reply", "ReadOnly", "replay");
    CHECK(world.past.call({world.counter.query()}).values == Values{3});
    CHECK(world.admin.call({world.counter.query()}).values == Values{6});

    world.past.send(hello_frame());
    check_error(world.past.receive(), "Error", "Malformed", "expected a Request");
    CHECK(world.past.rest().empty());
}

TEST_CASE("a client that writes and then asks sees its write, however the journal is synced") {
    WorldWithPast world({"--sync", GENERATE("always", "interval", "never")});
    RawClient feed(world.daemon.address());
    REQUIRE(feed.greet({.search = Hello::Search::feed}).kind == "Welcome");
    for (std::uint64_t sequence = 6; sequence < 10; ++sequence) {
        world.admin.call({world.counter.spawn(20'000, sequence)});
        CHECK(world.greet_once({.at = std::to_string(sequence)}).welcome.at == sequence);
        CHECK(sequences_from(feed, sequence) == std::set{sequence});
    }
    REQUIRE(world.past.greet({.search = Hello::Search::journal}).kind == "Welcome");
    CHECK(sequences_from(world.past).contains(9));
    CHECK(world.past.rest().empty());
}

TEST_CASE("what cannot be read is refused with its reason") {
    SECTION("a world in memory") {
        const Daemon daemon;
        check_error(RawClient(daemon.address()).greet({.at = "0"}), "Error", "UnsupportedFeature",
                    "keeps no past; that needs `ecsd --data DIR`");
    }
    SECTION("a bad question") {
        WorldWithPast world;
        check_error(world.greet_once({.at = "6"}), "Error", "InvalidArgument",
                    "sequence 6 is past the end; sequence 0 to 5 can be reached");
        check_error(world.greet_once({.at = ""}), "Error", "InvalidArgument", "is not a moment");
        check_error(world.greet_once({.at = "1", .search = Hello::Search::journal}), "Error",
                    "InvalidArgument", "either `at` or `search`");
        world.past.greet({.search = Hello::Search::feed});
        auto message = world.past.call();
        while (message.kind == "Events") {
            message = world.past.receive();
        }
        check_error(message, "Error", "Malformed", "takes no message after its Hello");
    }
    SECTION("readers are turned off") {
        const WorldWithPast world({"--max-readers", "0", "--max-feeds", "0"});
        check_error(world.greet_once({.at = "1"}), "Error", "UnsupportedFeature", "--max-readers");
        check_error(world.greet_once({.search = Hello::Search::feed}), "Error", "LimitExceeded",
                    "--max-feeds");
    }
    SECTION("a moment that needs too much memory") {
        WorldWithPast world({"--max-reader-memory", "16MiB"});
        world.admin.call({world.counter.spawn(1'000'000)});
        check_error(world.greet_once({.at = "6"}), "Error", "LimitExceeded",
                    "more memory than 16 MiB (--max-reader-memory)");
        CHECK(world.greet_once({.at = "5"}).kind == "Welcome");
    }
}

TEST_CASE("only the main token reads the past, and a replay shows none from before its --since") {
    const std::string main_token = "main-4f1d0c9e7b2a6358";
    const std::string read_token = "read-91c5e07d3a8b42f6";
    WorldWithPast world;
    world.daemon.stop();
    const bool is_replay = GENERATE(false, true);
    Process server(joined(
        {"env", "ECSD_TOKEN=" + main_token, "ECSD_READ_TOKEN=" + read_token, ECSD_PROGRAM},
        joined(is_replay ? Words{"replay", world.data, "--serve", "--since", "3", "--until", "4"}
                         : Words{"--data", world.data},
               {"--listen", "127.0.0.1:0"})));
    const auto address = listening_address(server);
    const auto greet = [&](const Hello& hello) { return RawClient(address).greet(hello); };

    for (Hello hello : {Hello{.at = "5"}, Hello{.search = Hello::Search::journal},
                        Hello{.search = Hello::Search::feed}}) {
        check_error(greet(hello), "Error", "AccessDenied", "needs a token");
        hello.token = read_token;
        check_error(greet(hello), "Error", "AccessDenied", "which needs --may history");
        hello.token = main_token;
        CHECK(greet(hello).kind == "Welcome");
    }
    RawClient search(address);
    search.greet({.token = main_token, .search = Hello::Search::journal});
    const auto sequences = sequences_from(search);
    CHECK(sequences.contains(5));
    CHECK(sequences.contains(2) == !is_replay);
    CHECK(greet({.token = main_token, .at = "2"}).error ==
          (is_replay ? "sequence 2 is before this replay's --since, which is sequence 3" : ""));
}

TEST_CASE("a reader shows nothing that its own server does not have, though the files do") {
    WorldWithPast world;
    Process replay({ECSD_PROGRAM, "replay", world.data, "--serve", "--listen", "127.0.0.1:0"});
    const auto address = listening_address(replay);
    world.admin.call({world.counter.set_all(6)});
    check_error(RawClient(address).greet({.at = "6"}), "Error", "InvalidArgument", "past the end");
}

TEST_CASE("a client that leaves takes its reader along, and the next one gets the place") {
    WorldWithPast world({"--max-readers", "1"});
    REQUIRE(world.past.greet({.at = "3"}).kind == "Welcome");
    const pid_t reader = world.only_reader();
    // It now owes an answer that never comes, as in a long search.
    kill(reader, SIGSTOP);
    world.past.send(request_frame(1));

    RawClient feed(world.daemon.address());
    feed.greet({.search = Hello::Search::feed});
    RawClient next(world.daemon.address());
    next.send(hello_frame({.at = "4"}));
    wait_until([&] { return world.admin.statistics().readers == Values{1, 1, 1}; });

    world.past.close();
    CHECK(next.receive().welcome.at == 4U);
    CHECK(status_of(folder_of(reader)).empty());
    next.close();
    feed.close();
    wait_until([&] { return world.admin.statistics().readers == Values{0, 0, 0}; });
    CHECK(world.readers().empty());
}

TEST_CASE("a reader has a low priority, and none of the daemon's sockets or locks") {
    WorldWithPast world;
    world.past.greet({.at = "3"});
    const pid_t reader = world.only_reader();
    CHECK(getpriority(PRIO_PROCESS, reader) >= 10);
    CHECK(sched_getscheduler(reader) == SCHED_BATCH);
    CHECK(sched_getscheduler(world.daemon.process().pid()) == sched_getscheduler(0));

    std::set<std::string> sockets;
    for (const auto& entry : fs::directory_iterator(folder_of(reader) / "fd")) {
        const std::string target = fs::read_symlink(entry);
        CHECK_FALSE(target.ends_with("ecsd.lock"));
        if (target.starts_with("socket:")) {
            sockets.insert(target);
        }
    }
    CHECK(sockets.size() == 1);
}

TEST_CASE("readers outlive a rename of the directory, and the removal of the executable") {
    const TemporaryDirectory folder;
    const auto program = folder.path() / "ecsd";
    fs::copy_file(ECSD_PROGRAM, program);
    Process server({program, "--data", folder.path() / "old", "--listen", "127.0.0.1:0"});
    const auto address = listening_address(server);
    fs::remove(program);
    fs::rename(folder.path() / "old", folder.path() / "new");
    RawClient(address, "writer").call({define_counter()});
    CHECK(RawClient(address).greet({.at = "1"}).welcome.at == 1U);
}

TEST_CASE("a reader that is killed in the middle of a frame gives its client a clear error") {
    WorldWithPast world;
    world.admin.call({world.counter.spawn(100'000)});
    world.past.greet({.at = "6"});
    const pid_t reader = world.only_reader();
    for (std::uint64_t number = 1; number <= 50; ++number) {
        world.past.send(request_frame(number, {world.counter.query()}));
    }
    CHECK(world.past.receive().values.size() == 100'001);
    kill(reader, SIGKILL);

    // The rest is whole frames, of which the last is the error.
    const auto rest = world.past.rest();
    std::size_t last = 0;
    for (std::size_t next = 0; next < rest.size(); next += 4 + load<std::uint32_t>(&rest[next])) {
        last = next;
    }
    Decoder decoder;
    decoder.add(rest.substr(last));
    check_error(decoder.next().value(), "Error", "Unknown", "was ended by signal 9");
    CHECK(world.greet_once({.at = "6"}).kind == "Welcome");
}

TEST_CASE("readers go with their daemon, even one that is killed") {
    const int signal = GENERATE(SIGTERM, SIGKILL);
    WorldWithPast world;
    world.past.greet({.at = "3"});
    const pid_t reader = world.only_reader();
    // So it cannot notice for itself.
    kill(reader, SIGSTOP);
    world.daemon.stop(signal);
    if (signal == SIGTERM) {
        check_error(world.past.receive(), "Error", "ShuttingDown", "shutting down");
    }
    wait_until([&] {
        const auto status = status_of(folder_of(reader));
        return status.empty() || status.starts_with('Z');
    });
}

TEST_CASE("over TLS, a slow client of the past costs the daemon little, and misses nothing") {
    constexpr std::uint64_t requests = 20;
    Authority authority;
    const auto certificate = authority.issue();
    WorldWithPast world({"--listen", "tls:127.0.0.1:0", "--tls-cert", certificate.chain,
                         "--tls-key", certificate.key});
    world.admin.call({world.counter.spawn(100'000, 5)});
    TlsClient client(world.daemon.next_address(), authority.file());
    REQUIRE(client.shake_hands());
    client.send(hello_frame({.name = "slow", .at = "6"}));
    for (std::uint64_t number = 1; number <= requests; ++number) {
        client.send(request_frame(number, {world.counter.query()}));
    }
    wait_until([&] { return world.admin.statistics().clients["slow"].buffered_bytes >= mebibyte; });
    REQUIRE(client.receive().kind == "Welcome");
    for (std::uint64_t number = 1; number <= requests; ++number) {
        CHECK(world.admin.statistics().buffered_bytes < 3 * mebibyte);
        const auto reply = client.receive();
        REQUIRE((reply.number == number && reply.values == Values(100'001, 5)));
    }
}

}  // namespace ecsd::test::past_test
