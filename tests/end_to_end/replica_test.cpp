#include <csignal>
#include <filesystem>
#include <numeric>
#include <optional>
#include <tuple>

#include "end_to_end/served_world.hpp"
#include "support/daemon/certificates.hpp"

namespace ecsd::test::replica_test {

/// A leader at an address that outlasts its restarts, and the directory of a replica.
struct Couple {
    explicit Couple(Words flags = {}) : leaders_flags(std::move(flags)) {
        start_leader();
        counter = RawClient(address, "definer").call({define_counter()}).defined;
    }

    std::string path(const std::string& name) const { return (folder.path() / name).string(); }

    void start_leader(const std::string& directory = "leader") {
        Words flags{"--data", path(directory), "--listen", address};
        flags.insert(flags.end(), leaders_flags.begin(), leaders_flags.end());
        leader.emplace(flags);
    }
    void start_replica() { replica.emplace(Words{"--data", path("replica"), "--follow", address}); }

    void write(const Commands& commands) const {
        REQUIRE(RawClient(address, "writer").call(commands).error.empty());
    }
    Command spawn_many(std::uint32_t count) const {
        std::vector<std::uint64_t> values(count);
        std::iota(values.begin(), values.end(), 1);
        return counter.spawn_column(count, values);
    }

    /// The replica holds a Hello until it has that position.
    void require_same_world() const {
        RawClient at_leader(address);
        const auto welcome = at_leader.greet({}).welcome;
        const auto expected = at_leader.world_hash();
        wait_until([&] {
            RawClient client(replica->address());
            const auto greeted =
                client.greet({.world = welcome.world, .position = welcome.position});
            REQUIRE((greeted.code.empty() || greeted.code == "Behind"));
            const auto reply = greeted.code.empty() ? client.call({hash()}) : greeted;
            REQUIRE((reply.hash == expected || reply.kind == "Error"));
            return reply.kind == "Reply";
        });
    }

    TemporaryDirectory folder;
    std::string address = "unix:" + path("socket");
    Words leaders_flags;
    std::optional<Daemon> leader;
    std::optional<Daemon> replica;
    Counter counter;
};

Finished run_replica(const Words& variables, const Words& flags) {
    Words command{"env", "ECSD_LISTEN=127.0.0.1:0"};
    command.insert(command.end(), variables.begin(), variables.end());
    command.emplace_back(ECSD_PROGRAM);
    command.insert(command.end(), flags.begin(), flags.end());
    return run(command);
}

TEST_CASE(
    "a replica follows through kill -9 of either daemon, and serves while its leader is down") {
    Couple pair;
    pair.write({pair.spawn_many(100'000)});
    pair.start_replica();
    // A new replica is ready only once it has caught up.
    CHECK(RawClient(pair.replica->address(), "reader").statistics().entities == 100'000);
    check_error(RawClient(pair.replica->address(), "writer").call({pair.counter.spawn(1)}), "Reply",
                "NotLeader", pair.address);
    pair.write({pair.counter.set_all(5)});
    pair.require_same_world();

    pair.leader->stop(SIGKILL);
    pair.replica->stop(SIGKILL);
    pair.start_replica();
    CHECK(RawClient(pair.replica->address(), "reader").call({count_entities()}).kind == "Reply");
    pair.start_leader();
    pair.write({pair.counter.spawn(1)});
    pair.require_same_world();

    pair.leader->stop(SIGKILL);
    pair.start_leader();
    pair.write({pair.counter.spawn(1)});
    pair.require_same_world();
}

TEST_CASE("a replica serves its past and a feed, and its backup is a world of its own") {
    Couple pair;
    pair.write({pair.counter.spawn(2)});
    pair.start_replica();
    RawClient feed(pair.replica->address());
    REQUIRE(feed.greet({.search = Hello::Search::feed}).kind == "Welcome");
    pair.write({pair.counter.spawn(1)});
    auto events = feed.receive();
    while (events.event_sequences.empty()) {
        events = feed.receive();
    }
    CHECK(events.event_sequences.front() == 3);

    RawClient past(pair.replica->address());
    REQUIRE(past.greet({.at = "2"}).kind == "Welcome");
    CHECK(past.call({count_entities()}).counts.at(0) == 2);

    const auto ecsctl = std::filesystem::path(ECSD_PROGRAM).replace_filename("ecsctl").string();
    REQUIRE(
        run({ecsctl, "--server", pair.replica->address(), "backup", pair.path("copy")}).status ==
        0);
    const Daemon restored({"--data", pair.path("copy")});
    RawClient client(restored.address());
    CHECK(client.greet({}).welcome.world != RawClient(pair.address).greet({}).welcome.world);
    CHECK(client.call({pair.counter.spawn(1), count_entities()}).counts.at(1) == 4);
}

TEST_CASE("a replica that is stopped holds up no writer, and is seeded again after pruning") {
    Couple pair({"--retain-bytes", "256KiB", "--max-memory", "32MiB"});
    pair.start_replica();
    pair.replica->process().signal(SIGSTOP);
    const auto spawn = pair.spawn_many(50'000);
    // More than the sockets, the outbox and the backlog of so small a server hold together.
    for (int round = 0; round < 20; ++round) {
        pair.write({spawn, despawn_all()});
        if (round >= 17) {
            pair.write({bare_commands().at("Snapshot")});
        }
    }
    pair.write({pair.counter.spawn(3)});
    RawClient admin(pair.address, "admin");
    CHECK(admin.statistics().clients.at("replica").buffered_bytes < 2 * mebibyte);

    pair.replica->process().signal(SIGCONT);
    pair.require_same_world();
    CHECK_THAT(pair.replica->process().errors(), contains("no longer has the next records"));
}

TEST_CASE("a replica exits when another world answers at its leader's address") {
    Couple pair;
    pair.start_replica();
    pair.leader->stop();
    pair.start_leader("other");
    const auto finished = pair.replica->process().wait();
    CHECK(finished.status == 1);
    CHECK_THAT(finished.err, contains("serves another, so nothing was changed"));

    pair.leader->stop();
    pair.start_leader();
    pair.start_replica();
    pair.require_same_world();
}

TEST_CASE("a replica follows over TLS with a token, and has tokens of its own") {
    Authority authority;
    const auto certificate = authority.issue("DNS:localhost");
    const TemporaryDirectory folder;
    const std::string token(32, 'a');
    const std::string own_token(32, 'b');
    Daemon leader({"--data", (folder.path() / "leader").string(), "--listen", "tls:127.0.0.1:0",
                   "--tls-cert", certificate.chain, "--tls-key", certificate.key},
                  {"ECSD_TOKEN=" + token});
    const auto by_number = leader.next_address();
    const auto by_name = "tls:localhost" + by_number.substr(by_number.rfind(':'));
    RawClient writer(leader.address());
    writer.greet({.token = token});
    const auto counter = writer.call({define_counter()}).defined;
    writer.call({counter.spawn_column(50'000, std::vector<std::uint64_t>(50'000, 3))});
    const auto data = (folder.path() / "replica").string();

    // The replica's own token is not for its leader.
    const auto refused =
        run_replica({"ECSD_TOKEN=" + token},
                    {"--data", data, "--follow", by_name, "--follow-tls-ca", authority.file()});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, contains("needs a token"));

    const Authority stranger;
    for (const auto& [address, ca, words] :
         {std::tuple{by_name, stranger.file(), "not from a trusted authority"},
          std::tuple{by_number, authority.file(), "its certificate is not for"}}) {
        const Process process({"env", "ECSD_FOLLOW_TOKEN=" + token, ECSD_PROGRAM, "--listen",
                               "127.0.0.1:0", "--data", data, "--follow", address,
                               "--follow-tls-ca", ca});
        await_logged(process, words);
    }

    const Daemon replica(
        {"--data", data, "--follow", by_name, "--follow-token-file", folder.write("token", token)},
        {"ECSD_TOKEN=" + own_token, "ECSD_TLS_CA=" + authority.file()});
    CHECK(RawClient(replica.address()).greet({.token = token}).code == "AccessDenied");
    RawClient reader(replica.address());
    reader.greet({.token = own_token});
    CHECK(reader.world_hash() == writer.world_hash());
}

TEST_CASE("flags that would make a replica unsafe or pointless are refused") {
    const TemporaryDirectory folder;
    const auto leader = "unix:" + (folder.path() / "nobody").string();
    const Words variables{"ECSD_DATA=" + (folder.path() / "data").string()};
    CHECK_THAT(usage_error(variables, {"--follow", leader, "--follow-tls-ca", "ca.pem"}),
               contains("would be reached in clear"));
    CHECK_THAT(usage_error(variables, {"--follow", leader, "--memory"}), contains("excludes"));
    CHECK_THAT(usage_error(variables, {"--follow-tls-ca", "ca.pem"}), contains("no --follow"));
    CHECK_FALSE(std::filesystem::exists(folder.path() / "data"));
}

}  // namespace ecsd::test::replica_test
