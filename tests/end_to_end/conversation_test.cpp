#include <algorithm>
#include <deque>

#include <sys/resource.h>
#include <sys/wait.h>

#include "end_to_end/served_world.hpp"

namespace ecsd::test::conversation_test {

using Numbers = std::vector<std::uint64_t>;

/// Holds a process still, so that all that is sent meanwhile reaches it at one instant.
class Suspension {
public:
    explicit Suspension(Process& process) : process_(process) {
        process.signal(SIGSTOP);
        waitpid(process.pid(), nullptr, WUNTRACED);
    }
    ~Suspension() { process_.signal(SIGCONT); }

private:
    Process& process_;
};

void allow_all_descriptors() {
    rlimit limit{};
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max;
    REQUIRE(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

bool all_are(const Numbers& values, std::uint64_t expected) {
    return std::ranges::count(values, expected) == std::ssize(values);
}

TEST_CASE("pipelined requests are answered in order even after a half-close") {
    ServedWorld world;
    constexpr std::uint64_t depth = 3000;
    for (const auto& address : {world.tcp_address, world.unix_address}) {
        const auto start = world.admin.call().sequence;
        auto bytes = hello_frame();
        for (std::uint64_t i = 1; i <= depth; ++i) {
            bytes += request_frame(i * 7, {i % 10 == 0 ? despawn(0) : world.counter.spawn(1)});
        }
        RawClient client(address);
        client.send(bytes);
        client.finish_sending();

        REQUIRE(client.receive().kind == "Welcome");
        for (std::uint64_t i = 1; i <= depth; ++i) {
            const auto reply = client.receive();
            REQUIRE(reply.number == i * 7);
            REQUIRE(reply.code == (i % 10 == 0 ? "NullHandle" : ""));
            REQUIRE(reply.sequence == start + i - i / 10);
        }
        CHECK(client.rest().empty());
    }
}

TEST_CASE("frames may arrive one byte at a time") {
    ServedWorld world;
    RawClient client(world.unix_address);
    for (const char byte :
         hello_frame() + request_frame(1, {world.counter.spawn(2, 9), world.counter.query()})) {
        client.send({&byte, 1});
        world.admin.call();  // The server reads that byte before the next is sent.
    }
    CHECK(client.receive().kind == "Welcome");
    CHECK(client.receive().values == Numbers{9, 9});
}

TEST_CASE("a thousand clients get their turns before one that floods the server is done") {
    allow_all_descriptors();
    ServedWorld world;
    constexpr std::uint64_t crowd_size = 1000;
    constexpr std::uint64_t flood_size = 4000;
    RawClient flooder(world.tcp_address, "flooder");
    std::deque<RawClient> crowd;
    while (crowd.size() < crowd_size) {
        crowd.emplace_back(world.tcp_address, "crowd");
    }
    CHECK(world.admin.statistics().client_count == crowd_size + 2);

    const auto start = world.admin.call().sequence;
    const auto write = request_frame(1, {world.counter.spawn(1)});
    std::string flood;
    for (std::uint64_t i = 0; i < flood_size; ++i) {
        flood += write;
    }
    {
        const Suspension suspension(world.daemon.process());
        flooder.send(flood);
        for (auto& client : crowd) {
            client.send(write);
        }
    }

    std::uint64_t last = 0;
    for (auto& client : crowd) {
        const auto reply = client.receive();
        REQUIRE(reply.counts == Numbers{1});
        last = std::max(last, reply.sequence);
    }
    const auto flood_requests_ahead = last - start - crowd_size;
    CHECK(flood_requests_ahead < flood_size / 4);
    for (std::uint64_t i = 0; i < flood_size; ++i) {
        last = flooder.receive().sequence;
    }
    CHECK(last == start + crowd_size + flood_size);
}

TEST_CASE("a client that stops reading holds bounded memory and loses nothing") {
    ServedWorld world;
    constexpr std::uint32_t entities = 16'000;
    constexpr std::uint64_t requests = 100;
    world.admin.call({world.counter.spawn(entities)});

    for (const auto& address : {world.tcp_address, world.unix_address}) {
        RawClient stalled(address, address.substr(0, 4));
        const auto its_share = [&](const Statistics& all) {
            return all.clients.at(address.substr(0, 4));
        };
        for (std::uint64_t i = 1; i <= requests; ++i) {
            stalled.send(request_frame(i, {world.counter.set_all(i), world.counter.query()}));
        }
        wait_until([&] { return its_share(world.admin.statistics()).buffered_bytes >= mebibyte; });
        for (std::uint64_t i = 0; i < 2 * requests; ++i) {
            const auto statistics = world.admin.statistics();
            REQUIRE(statistics.buffered_bytes < 2 * mebibyte);
            REQUIRE(its_share(statistics).requests < requests);
        }

        for (std::uint64_t i = 1; i <= requests; ++i) {
            const auto reply = stalled.receive();
            REQUIRE(reply.number == i);
            REQUIRE(reply.values.size() == entities);
            REQUIRE((reply.values.front() == i && reply.values.back() == i));
        }
        wait_until([&] { return world.admin.statistics().buffered_bytes < 128 * kibibyte; });
    }
}

TEST_CASE("a stalled client's memory is freed when it disconnects") {
    ServedWorld world;
    world.admin.call({world.counter.spawn(200'000)});
    RawClient stalled(world.unix_address, "stalled");
    stalled.send(request_frame(1, {world.counter.query()}));
    wait_until([&] { return world.admin.statistics().buffered_bytes > 2 * mebibyte; });

    stalled.close();
    world.await_departure("stalled");
    CHECK(world.admin.statistics().buffered_bytes < 128 * kibibyte);
}

TEST_CASE("a large query that is read slowly shows one moment while others write") {
    ServedWorld world;
    constexpr std::uint32_t entities = 200'000;
    const auto spawned = world.admin.call({world.counter.spawn(entities, 1)});
    RawClient reader(world.unix_address, "reader");
    reader.send(request_frame(1, {world.counter.query()}));
    const auto unsent = [&] {
        return world.admin.statistics().clients.at("reader").buffered_bytes;
    };
    wait_until([&] { return unsent() > mebibyte; });

    const auto written = world.admin.call(
        {world.counter.set_all(2), despawn(spawned.handles.back()), world.counter.spawn(5, 3)});
    REQUIRE(written.sequence == spawned.sequence + 1);
    REQUIRE(unsent() > mebibyte);

    const auto reply = reader.receive();
    CHECK(reply.frames > 10);
    CHECK(reply.sequence == spawned.sequence);
    CHECK(reply.values.size() == entities);
    CHECK(all_are(reply.values, 1));
}

TEST_CASE("a staged request is invisible until its last frame and then commits as one") {
    ServedWorld world;
    const auto before = world.admin.call({hash()});
    RawClient client(world.tcp_address, "stager");
    const auto part =
        request_frame(5, {world.counter.spawn_column(20'000, Numbers(20'000, 1))}, {.more = true});
    client.send(part + part);
    wait_until([&] {
        client.send("");  // Sends on, if the socket did not take it all.
        return world.admin.statistics().clients.at("stager").buffered_bytes >= 2 * part.size();
    });
    CHECK(world.admin.world_hash() == before.hash);

    SECTION("its last frame commits it") {
        client.send(request_frame(5, {count_entities()}));
        const auto reply = client.receive();
        CHECK(reply.counts == Numbers{20'000, 20'000, 40'000});
        CHECK(reply.sequence == before.sequence + 1);
    }
    SECTION("a bad command in its last frame refuses all of it") {
        client.send(request_frame(5, {despawn(0)}));
        CHECK(client.receive().command_at_fault == 2);
        CHECK(world.admin.world_hash() == before.hash);
    }
    SECTION("a disconnect discards it") {
        client.finish_sending();
        CHECK(client.rest().empty());
        world.await_departure("stager");
        CHECK(world.admin.world_hash() == before.hash);
        CHECK(world.admin.statistics().buffered_bytes < part.size());
        CHECK_THAT(world.daemon.process().errors(),
                   contains("discarded an unfinished request from \"stager\""));
    }
}

TEST_CASE("statistics count entities and each client's requests") {
    ServedWorld world;
    const auto other = world.admin.call({define_counter("Other")}).defined;
    RawClient client(world.tcp_address);
    client.send(hello_frame({.name = "combat", .id = Pair{3, 4}}));
    const auto welcome = client.receive().welcome;
    const auto gone = client.call({other.spawn(3), world.counter.spawn(1000)}).handles.back();
    client.call({despawn(gone)});
    client.call({despawn(gone)});
    client.call({despawn(gone, true)});
    client.call({expect_count(5000)});

    const auto all = world.admin.statistics();
    CHECK(all.entities == 1002);
    CHECK(all.component_entities.at("Counter") == 999);
    CHECK(all.component_entities.at("Other") == 3);
    CHECK(all.component_bytes.at("Counter") >= 999 * sizeof(std::uint64_t));
    CHECK(all.world_bytes > all.component_bytes.at("Counter"));
    CHECK(Numbers{all.table_entities.at(0), all.table_entities.at(1)} == Numbers{999, 3});
    CHECK(Numbers{all.client_count, all.requests, all.refused, all.stale_handles} ==
          Numbers{2, 7, 2, 2});
    CHECK(all.latency_ns.front() > 0);
    CHECK(std::ranges::is_sorted(all.latency_ns));

    const auto& combat = all.clients.at("combat");
    CHECK(combat.connection == welcome.connection);
    CHECK(combat.id == Pair{3, 4});
    CHECK(combat.address.starts_with("127.0.0.1:"));
    CHECK(Numbers{combat.requests, combat.refused, combat.stale_handles} == Numbers{5, 2, 2});
    CHECK(all.clients.at("admin").refused == 0);
}

}  // namespace ecsd::test::conversation_test
