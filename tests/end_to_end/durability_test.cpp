#include <algorithm>
#include <array>
#include <csignal>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/resource.h>

#include "end_to_end/served_world.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::durability_test {

/// Each request spawns entities in two commands, all with one value that says whose request it
/// was and how many it spawned. So a world shows by itself whether any request is half there.
class SpawningWriters {
public:
    static constexpr std::size_t count = 4;
    static constexpr std::uint64_t most_spawned = 100;

    /// Keeps every writer's pipeline full, and returns in mid-flight after `replies` replies.
    void write(const std::string& address, Counter counter, Random& random, std::size_t replies) {
        clients_.clear();
        std::array<std::deque<std::uint64_t>, count> in_flight;
        for (std::size_t i = 0; i < count; ++i) {
            clients_.emplace_back(address, "writer");
        }
        for (std::size_t turn = 0; turn < replies; ++turn) {
            const auto writer = turn % count;
            while (in_flight[writer].size() < 8) {
                const auto rest = static_cast<std::uint32_t>(1 + random.below(most_spawned - 2));
                const auto value = ++requests_ * most_spawned + rest + 1;
                const std::vector values(rest, value);
                clients_[writer].send(request_frame(
                    requests_, {counter.spawn(1, value), counter.spawn_column(rest, values)}));
                in_flight[writer].push_back(value);
            }
            const auto reply = clients_[writer].receive();
            REQUIRE(reply.code.empty());
            for (const auto handle : reply.handles) {
                acknowledged_.emplace_back(handle, in_flight[writer].front());
            }
            in_flight[writer].pop_front();
        }
    }

    void check(const Message& rows) {
        std::vector<std::pair<std::uint64_t, std::uint64_t>> present;
        std::map<std::uint64_t, std::uint64_t> entities_with;
        for (std::size_t i = 0; i < rows.handles.size(); ++i) {
            present.emplace_back(rows.handles[i], rows.values[i]);
            ++entities_with[rows.values[i]];
        }
        REQUIRE(std::ranges::all_of(entities_with, [](const auto& request) {
            return request.second == request.first % most_spawned;
        }));
        std::ranges::sort(present);
        std::ranges::sort(acknowledged_);
        REQUIRE(std::ranges::includes(present, acknowledged_));
    }

private:
    std::deque<RawClient> clients_;
    std::uint64_t requests_ = 0;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> acknowledged_;
};

void limit_file_size(Daemon& daemon, rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    REQUIRE(prlimit(daemon.process().pid(), RLIMIT_FSIZE, &limit, nullptr) == 0);
}

Message say_hello(const std::string& address, const Hello& hello) {
    RawClient client(address);
    client.send(hello_frame(hello));
    return client.receive();
}

struct DataDirectory {
    TemporaryDirectory folder;
    std::string path = (folder.path() / "worlds" / "data").string();

    std::vector<std::string> flags(const std::string& sync = "always") const {
        return {"--data", path, "--sync", sync};
    }
};

TEST_CASE("kills under concurrent writers lose no acknowledged write and halve no request") {
    constexpr int worlds = if_optimised(20, 3);
    constexpr int kills_per_world = 10;
    Random random(1);
    int worlds_with_snapshots = 0;
    for (int world = 0; world < worlds; ++world) {
        const DataDirectory data;
        SpawningWriters writers;
        for (int kills = 0; kills <= kills_per_world; ++kills) {
            INFO("world " << world << " after " << kills << " kills");
            Daemon daemon({"--data", data.path, "--snapshot-bytes", "256KiB"});
            RawClient admin(daemon.address(), "admin");
            const auto counter = admin.call({define_counter()}).defined;
            writers.check(admin.call({counter.query()}));
            if (kills < kills_per_world) {
                writers.write(daemon.address(), counter, random, 1 + random.below(120U));
            }
            REQUIRE(daemon.stop(SIGKILL).status == 128 + SIGKILL);
        }
        worlds_with_snapshots += std::ranges::any_of(
            std::filesystem::directory_iterator(data.path), [](const auto& file) {
                return file.path().string().find("snapshot-") != std::string::npos;
            });
    }
    // A slow daemon may never write enough for one.
    CHECK((worlds_with_snapshots > 0 || !is_optimised));
}

TEST_CASE("a clean stop loses nothing in any mode and clients can resume across it") {
    const std::string mode = GENERATE("always", "interval", "never");
    const DataDirectory data;
    Daemon first(data.flags(mode));
    const auto welcome = say_hello(first.address(), {}).welcome;
    std::optional<RawClient> client(std::in_place, first.address(), "writer");
    const auto counter = client->call({define_counter()}).defined;
    const auto spawned = client->call({counter.spawn(3, 7)});
    const auto last = client->call({despawn(spawned.handles[0])}).sequence;
    const auto hash = client->world_hash();
    client.reset();
    REQUIRE(first.stop().status == 0);

    const Daemon second(data.flags(mode));
    client.emplace(second.address(), "reader");
    CHECK(client->world_hash() == hash);
    check_error(client->call({despawn(spawned.handles[0])}), "Reply", "StaleHandle",
                "despawned by \"writer\"");
    const auto reused = client->call({counter.spawn(1)}).handles.at(0);
    CHECK(reused == spawned.handles[0] + (std::uint64_t{2} << 32U));

    const auto epoch = welcome.position[0];
    CHECK(
        say_hello(second.address(), {.world = welcome.world, .position = Pair{epoch, last}}).kind ==
        "Welcome");
    CHECK(say_hello(second.address(), {.position = Pair{epoch, last + 1}}).code == "HistoryLost");
}

TEST_CASE("after a crash that lost writes old handles mean nothing and their holder is told") {
    const DataDirectory data;
    const DataDirectory as_the_crash_left_it;
    Daemon first(data.flags("never"));
    const auto epoch = say_hello(first.address(), {}).welcome.position[0];
    RawClient client(first.address(), "writer");
    const auto counter = client.call({define_counter(), Counter{0, 1}.spawn(1)}).defined;
    // Its reply did not wait for the disk, and this one does.
    REQUIRE(client.call({bare_commands().at("Snapshot")}).code.empty());

    // A machine that fails loses what was not synced. A copy made now lacks the same.
    std::filesystem::create_directories(as_the_crash_left_it.path);
    std::filesystem::copy(data.path, as_the_crash_left_it.path);
    const auto lost = client.call({counter.spawn(5)});
    first.stop(SIGKILL);

    const Daemon second(as_the_crash_left_it.flags("never"));
    CHECK(say_hello(second.address(), {.position = Pair{epoch, lost.sequence}}).code ==
          "HistoryLost");
    RawClient other(second.address(), "other");
    CHECK(other.call({counter.spawn(10)}).handles.size() == 10);
    for (const auto handle : lost.handles) {
        CHECK(other.call({despawn(handle)}).code == "StaleHandle");
    }
}

TEST_CASE("a second daemon cannot write to a directory until the first has gone") {
    const DataDirectory data;
    Daemon first(data.flags());
    const auto second = run({ECSD_PROGRAM, "--data", data.path, "--listen", "127.0.0.1:0"});
    CHECK(second.status == 1);
    CHECK_THAT(second.err, contains("is locked"));
    CHECK(RawClient(first.address(), "writer").call({define_counter()}).sequence == 1);

    first.stop(SIGKILL);
    const Daemon third(data.flags());
    CHECK(RawClient(third.address(), "reader").call().sequence == 1);
}

TEST_CASE("with no room for the journal writes are refused and reads go on until there is") {
    const DataDirectory data;
    Daemon daemon(data.flags());
    RawClient client(daemon.address(), "writer");
    const auto counter = client.call({define_counter()}).defined;
    limit_file_size(daemon, 10 * mebibyte);

    const std::vector<std::uint64_t> values(mebibyte / 8, 1);
    const Commands mebibyte_more{
        counter.spawn_column(static_cast<std::uint32_t>(values.size()), values)};
    std::uint64_t accepted = 0;
    auto reply = client.call(mebibyte_more);
    for (; reply.code.empty() && accepted < 20; reply = client.call(mebibyte_more)) {
        ++accepted;
    }
    check_error(reply, "Reply", "DiskFull", "the disk is full");
    CHECK(accepted == 9);
    CHECK(client.call({count_entities()}).counts.at(0) == accepted * values.size());

    limit_file_size(daemon, RLIM_INFINITY);
    CHECK(client.call(mebibyte_more).code.empty());
    const auto hash = client.world_hash();
    daemon.stop(SIGKILL);
    const Daemon restarted(data.flags());
    CHECK(RawClient(restarted.address(), "reader").world_hash() == hash);
}

TEST_CASE("a failed write stops the daemon and is never acknowledged") {
    const DataDirectory data;
    Daemon daemon(data.flags());
    RawClient client(daemon.address(), "writer");
    const auto counter = client.call({define_counter()}).defined;
    // Below the room that is already reserved, so it is the write that fails.
    limit_file_size(daemon, 64 * kibibyte);

    client.send(
        request_frame(9, {counter.spawn_column(20'000, std::vector<std::uint64_t>(20'000, 1))}));
    CHECK(client.rest().empty());
    const auto finished = daemon.process().wait();
    CHECK(finished.status == 1);
    CHECK_THAT(finished.err, contains("cannot write"));

    Daemon restarted(data.flags());
    CHECK(RawClient(restarted.address(), "reader").call({count_entities()}).counts.at(0) == 0);
    CHECK_THAT(restarted.process().errors(), contains("torn tail"));
}

TEST_CASE("a daemon that starts with no standard descriptors does not log into its own files") {
    const DataDirectory data;
    const auto socket = data.folder.path() / "socket";
    Process daemon({"sh", "-c", R"(exec "$0" --data "$1" --listen "unix:$2" <&- >&- 2>&-)",
                    ECSD_PROGRAM, data.path, socket});
    wait_until([&] { return std::filesystem::exists(socket); });
    const auto descriptors = std::filesystem::path("/proc") / std::to_string(daemon.pid()) / "fd";
    for (const auto* number : {"0", "1", "2"}) {
        CHECK(std::filesystem::read_symlink(descriptors / number) == "/dev/null");
    }
}

TEST_CASE("a world is kept in ecsd-data by default and nowhere with --memory") {
    const bool in_memory = GENERATE(false, true);
    const TemporaryDirectory folder;
    std::vector<std::string> command{"env",        "-C",       folder.path(),
                                     ECSD_PROGRAM, "--listen", "127.0.0.1:0"};
    if (in_memory) {
        command.emplace_back("--memory");
    }
    Process daemon(command);
    const auto ready = daemon.read_line().value();
    RawClient(ready.substr(ready.rfind(' ') + 1), "writer").call({define_counter()});
    daemon.signal(SIGTERM);
    CHECK(daemon.wait().status == 0);
    CHECK(std::filesystem::is_empty(folder.path()) == in_memory);
    CHECK(std::filesystem::exists(folder.path() / "ecsd-data" / "world") == !in_memory);
}

}  // namespace ecsd::test::durability_test
