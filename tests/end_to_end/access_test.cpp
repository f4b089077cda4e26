#include <deque>
#include <filesystem>
#include <set>

#include "end_to_end/served_world.hpp"

namespace ecsd::test::access_test {

namespace fs = std::filesystem;

std::string main_token() {
    return "main-4f1d0c9e7b2a6358";
}
std::string read_token() {
    return "read-91c5e07d3a8b42f6";
}
std::string wrong_token() {
    return "main-4f1d0c9e7b2a6359";
}

/// A daemon with both tokens, and a client that has the main one.
struct GuardedWorld {
    explicit GuardedWorld(const Words& flags = {})
        : daemon(flags, {"ECSD_TOKEN=" + main_token(), "ECSD_READ_TOKEN=" + read_token()}) {}

    Daemon daemon;
    RawClient admin{daemon.address()};
    Welcome welcome = admin.greet({.name = "admin", .token = main_token()}).welcome;
    Counter counter = admin.call({define_counter()}).defined;
};

std::size_t occurrences(const std::string& text, const std::string& words) {
    std::size_t count = 0;
    for (auto at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) {
        ++count;
    }
    return count;
}

TEST_CASE("a start that would expose the world is refused before anything is made") {
    const TemporaryDirectory folder;
    const std::string data = folder.path() / "world";
    const auto socket = "unix:" + (folder.path() / "socket").string();
    const auto file = folder.write("token", main_token());
    struct Mistake {
        Words variables;
        Words flags;
        std::string words;
    };
    const std::vector<Mistake> mistakes{
        {{}, {"--listen", "0.0.0.0:0"}, "0.0.0.0:0 is beyond loopback"},
        {{}, {"--listen", "0:0"}, "0.0.0.0:0 is beyond loopback"},
        {{}, {"--listen", "tls:[::]:0"}, "beyond loopback"},
        {{"ECSD_TOKEN=", "ECSD_INSECURE=no"}, {"--listen", "0.0.0.0:0"}, "--insecure"},
        {{"ECSD_READ_TOKEN=" + read_token()}, {}, "needs a main one"},
        {{"ECSD_READ_TOKEN=" + main_token()}, {"--token-file", file}, "the same as the main one"},
        {{"ECSD_TOKEN=" + main_token(), "ECSD_TOKEN_FILE=" + file}, {}, "keep one"},
        {{"ECSD_TOKEN=" + main_token() + " x"}, {}, "the token in ECSD_TOKEN"},
        {{"ECSD_ACCESS=" + data + "/access"}, {}, "cannot open the access file"},
        {{}, {"--access", file}, "token:1: "},
        {{},
         {"--token-file", file, "--access",
          folder.write("access", R"({"name":"main","sha256":")" + std::string(64, '0') + "\"}")},
         "clashes with --token-file"},
        {{}, {"--token-file", ""}, "name a file"},
        {{}, {"--token-file", folder.write("empty", "\n")}, "from 16 to 1024 characters"},
        {{}, {"--token=" + main_token()}, "\"--token\" is not a flag"}};
    for (auto [variables, flags, words] : mistakes) {
        flags.insert(flags.begin(), {"--data", data, "--listen", socket});
        const auto error = usage_error(variables, flags);
        CHECK_THAT(error, contains(words) && !contains(main_token()));
        CHECK(!fs::exists(data));
    }
}

TEST_CASE("listening beyond loopback warns of what is still open") {
    const TemporaryDirectory folder;
    SECTION("with a token, whose flag wins over its variable") {
        Daemon daemon({"--listen", "0.0.0.0:0", "--insecure", "--token-file",
                       folder.write("token", main_token() + "\r\n")},
                      {"ECSD_TOKEN=" + wrong_token()});
        const auto address = daemon.next_address();
        CHECK(RawClient(address).greet({.token = wrong_token()}).code == "AccessDenied");
        CHECK(RawClient(address).greet({.token = main_token()}).kind == "Welcome");
        CHECK(occurrences(daemon.process().errors(), "in clear") == 1);
        CHECK_THAT(daemon.process().errors(), contains("in clear to " + address));
    }
    SECTION("with none") {
        Daemon daemon({"--listen", "0.0.0.0:0", "--listen", "localhost:0", "--insecure"});
        const auto address = daemon.next_address();
        CHECK(RawClient(address).greet({}).kind == "Welcome");
        CHECK(occurrences(daemon.process().errors(), "anyone who can reach") == 1);
        CHECK_THAT(daemon.process().errors(), contains("anyone who can reach " + address));
    }
}

TEST_CASE("without a token a client learns nothing and changes nothing") {
    GuardedWorld world;
    const Pair id{1, 2};
    RawClient writer(world.daemon.address());
    CHECK(!writer.greet({.id = id, .token = main_token()}).welcome.read_only);
    const auto before = world.admin.world_hash();

    for (const auto& token :
         {std::string(), wrong_token(), main_token().substr(1), main_token() + '\0'}) {
        const auto plain = RawClient(world.daemon.address()).greet({.token = token});
        check_error(plain, "Error", "AccessDenied", "token");
        for (const Hello& hello :
             {Hello{.name = "admin", .id = id, .token = token, .position = world.welcome.position},
              Hello{.token = token, .world = id}, Hello{.token = token, .position = id}}) {
            RawClient client(world.daemon.address());
            client.send(hello_frame(hello) + request_frame(1, {world.counter.spawn(1)}));
            CHECK(client.receive().error == plain.error);
            CHECK(client.rest().empty());
        }
    }
    CHECK(writer.world_hash() == before);
    const auto errors = world.daemon.process().errors();
    CHECK(occurrences(errors, "disconnected a client") == 16);
}

TEST_CASE("failed attempts cannot flood the log") {
    GuardedWorld world({"--log-lines", "100"});
    for (int i = 0; i < 100; ++i) {
        RawClient(world.daemon.address()).greet({.name = std::to_string(i)});
    }
    const auto errors = world.daemon.stop(SIGKILL).err;
    CHECK(occurrences(errors, "needs a token") >= 10);
    CHECK(occurrences(errors, "needs a token") < 30);
}

TEST_CASE("the read-only token allows a fixed list of commands") {
    GuardedWorld world;
    world.admin.call({world.counter.spawn(3, 7)});
    RawClient reader(world.daemon.address());
    CHECK(reader.greet({.token = read_token()}).welcome.read_only);
    CHECK(reader.call({world.counter.query()}).values == std::vector<std::uint64_t>{7, 7, 7});

    auto commands = bare_commands();
    commands["of a later version"] = unknown_command();
    std::set<std::string> allowed;
    for (const auto& [name, command] : commands) {
        RawClient client(world.daemon.address());
        client.greet({.token = read_token()});
        if (client.call({command}).code != "ReadOnly") {
            allowed.insert(name);
        }
    }
    CHECK(allowed == std::set<std::string>{"Aggregate", "Describe", "Expect", "ExpectCount", "Get",
                                           "Hash", "Query", "ReadLog", "Rewatch", "Stats",
                                           "Unwatch", "Watch"});

    reader.send(request_frame(9, {hash(), world.counter.set_all(1)}, {.more = true}) +
                request_frame(9, {hash()}));
    const auto refusal = reader.receive();
    check_error(refusal, "Reply", "ReadOnly", "does not allow Set");
    CHECK(refusal.command_at_fault == 1);
    CHECK(reader.call({world.counter.query()}).values == std::vector<std::uint64_t>{7, 7, 7});
}

TEST_CASE("a reader that claims a writer's id gets nothing of the writer's") {
    GuardedWorld world;
    const auto& address = world.daemon.address();
    const Hello as_writer{.name = "writer",
                          .id = Pair{1, 2},
                          .token = main_token(),
                          .position = world.welcome.position};
    auto as_reader = as_writer;
    as_reader.name = "reader";
    as_reader.token = read_token();
    RawClient writer(address);
    writer.greet(as_writer);
    writer.call({world.counter.spawn(1)});

    RawClient reader(address);
    reader.greet(as_reader);
    const auto retry = request_frame(1, {hash()}, {.retry = true});
    reader.send(retry);
    const auto reply = reader.receive();
    CHECK(!reply.recalled);
    CHECK(reply.hash == writer.world_hash());

    REQUIRE(writer.call({watch_all()}).code.empty());
    const Pair seen{world.welcome.position[0], writer.receive().sequence};
    writer.close();
    wait_until([&] { return !world.admin.statistics().clients.contains("writer"); });
    world.admin.call({world.counter.spawn(1)});
    reader.call({watch_all(seen)});
    CHECK(reader.receive().reset);

    RawClient resumed(address);
    resumed.greet(as_writer);
    resumed.send(retry);
    CHECK(resumed.receive().recalled);
    resumed.call({watch_all(seen)});
    CHECK(!resumed.receive().reset);
}

TEST_CASE("a reader resumes its own connection") {
    GuardedWorld world;
    const Hello hello{.id = Pair{1, 2}, .token = read_token(), .position = world.welcome.position};
    RawClient first(world.daemon.address());
    first.greet(hello);
    first.call({watch_all()});
    const Pair seen{world.welcome.position[0], first.receive().sequence};

    RawClient second(world.daemon.address());
    second.greet(hello);
    CHECK(first.receive().code == "Superseded");
    world.admin.call({world.counter.spawn(1)});
    second.call({watch_all(seen)});
    CHECK(!second.receive().reset);
}

TEST_CASE("the late greeting of an earlier connection does not end a later one") {
    GuardedWorld world;
    const Hello hello{.id = Pair{1, 2}, .token = read_token(), .position = world.welcome.position};
    RawClient abandoned(world.daemon.address());
    RawClient live(world.daemon.address());
    live.greet(hello);
    abandoned.greet(hello);
    CHECK(live.call({watch_all()}).code.empty());
    CHECK(abandoned.receive().code == "Superseded");
}

TEST_CASE("a crowd that is never admitted takes neither clients' places nor their descriptors") {
    Process daemon({"sh", "-c", "ulimit -n 100 && exec \"$@\"", "sh", "env",
                    "ECSD_TOKEN=" + main_token(), ECSD_PROGRAM, "--memory", "--listen",
                    "127.0.0.1:0", "--max-connections", "2"});
    const auto address = listening_address(daemon);
    RawClient early(address);
    early.greet({.name = "early", .token = main_token()});
    const auto quiet_bytes = early.statistics().buffered_bytes;
    std::deque<RawClient> crowd;
    for (int i = 0; i < 150; ++i) {
        crowd.emplace_back(address).send(i % 2 == 0 ? "" : size_prefix(4 * kibibyte));
    }

    RawClient late(address);
    CHECK(late.greet({.name = "late", .token = main_token()}).kind == "Welcome");
    const auto statistics = early.statistics();
    CHECK(statistics.client_count == 2);
    CHECK(statistics.clients.size() == 2);
    CHECK(statistics.buffered_bytes <= quiet_bytes + 25 * (10 * kibibyte));
    check_error(crowd.front().receive(), "Error", "LimitExceeded", "waiting to be admitted");
    CHECK_THAT(daemon.errors(), !contains("cannot accept"));
}

TEST_CASE("no token reaches the log or the data directory or the process list") {
    const TemporaryDirectory folder;
    GuardedWorld world({"--data", folder.path(), "--log-level", "debug"});
    world.admin.call({world.counter.spawn(1), write_log("a line")});
    world.admin.call({bare_commands().at("Snapshot")});
    std::string shown = RawClient(world.daemon.address()).greet({.token = wrong_token()}).error;
    RawClient reader(world.daemon.address());
    reader.greet({.token = read_token()});
    shown += reader.call({world.counter.spawn(1)}).error;

    const auto process = fs::path("/proc") / std::to_string(world.daemon.process().pid());
    shown += read_file(process / "cmdline") + read_file(process / "environ");
    world.admin.close();
    reader.close();
    const auto finished = world.daemon.stop();
    shown += finished.out + finished.err;
    for (const auto& file : fs::directory_iterator(folder.path())) {
        shown += read_file(file);
    }
    for (const std::string words : {"ECSD_TOKEN=", "--log-level", "welcomed", "Counter"}) {
        CHECK(occurrences(shown, words) > 0);
    }
    for (const auto& token : {main_token(), read_token(), wrong_token()}) {
        CHECK(occurrences(shown, token.substr(5, 8)) == 0);
    }
}

}  // namespace ecsd::test::access_test
