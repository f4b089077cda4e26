#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "client/cpp/support/game_world.hpp"
#include "client/cpp/support/proxy.hpp"

namespace ecsd::test::resume_test {

using namespace std::chrono_literals;
using enum Cut::At;

/// A client that reaches a journaled daemon through a proxy.
struct ProxiedWorld {
    explicit ProxiedWorld(Options options = {}) {
        start();
        options.address = proxy.address();
        connection.emplace(connect(options).value());
    }

    void start(const std::string& data = "data") {
        daemon.emplace(
            std::vector<std::string>{"--data", folder.path() / data, "--listen", "unix:" + socket});
    }

    Client& client() { return *connection; }
    Client other() const { return connect({.address = "unix:" + socket}).value(); }

    Ticket send_spawn() {
        auto batch = client().batch();
        batch.spawn();
        return batch.send();
    }

    TemporaryDirectory folder;
    std::string socket = folder.path() / "socket";
    std::optional<Daemon> daemon;
    Proxy proxy{socket};
    std::optional<Client> connection;
};

std::vector<Entity> all_entities(Client client) {
    const auto rows = client.query_raw({}, {}).value();
    std::vector<Entity> entities;
    for (const Chunk& chunk : rows.chunks) {
        entities.insert(entities.end(), chunk.entities.begin(), chunk.entities.end());
    }
    std::ranges::sort(entities, {}, &Entity::slot);
    return entities;
}

constexpr std::size_t blob_bytes = 32'768;

void define_blob(Client& client) {
    client
        .define({value_component(
            "Blob", {{.name = "words", .type = FieldType::uint64, .length = blob_bytes / 8}})})
        .value();
}

TEST_CASE("an update happens once wherever the connection is cut") {
    ProxiedWorld world;
    world.client().define({value_component("Counter", {{"n", FieldType::int32}})}).value();
    const auto counter =
        world.client().spawn(Column::all("Counter", std::array<std::byte, 4>{})).value();
    for (const auto at : {before_request, before_reply, mid_reply}) {
        world.proxy.plan({{at}});
        CHECK(world.client().update(counter, "Counter.n += 1").value().count == 1);
        world.proxy.await_cuts();
    }
    CHECK(world.other().count({.where = "Counter.n == 3"}).value() == 1);
}

TEST_CASE("a spawn happens once and gives its handles wherever the connection is cut") {
    ProxiedWorld world;
    std::vector<Entity> spawned;
    const auto spawn_across = [&](const std::vector<Cut>& cuts) {
        world.proxy.plan(cuts);
        const auto entities = world.client().spawn(3).value();
        spawned.insert(spawned.end(), entities.begin(), entities.end());
        world.proxy.await_cuts();
        CHECK((all_entities(world.other()) == spawned));
    };
    for (const auto first : {before_request, mid_request, before_reply, mid_reply}) {
        spawn_across({{first}});
        for (const auto second : {before_request, mid_request, before_reply, mid_reply}) {
            spawn_across({{first}, {second}});
        }
    }
}

TEST_CASE("a pop happens once and gives its elements wherever the connection is cut") {
    ProxiedWorld world;
    world.client().define(trails_components()).value();
    const std::vector<std::uint32_t> items{0, 1, 2, 3, 4, 5, 6, 7, 8};
    const Entity hero = world.client().spawn(Column::elements("Inventory", items)).value();
    std::uint32_t next = 0;
    for (const auto at : {before_request, mid_request, before_reply, mid_reply}) {
        world.proxy.plan({{at}});
        CHECK(world.client().pop<std::uint32_t>(hero, "Inventory", {.count = 2}).value() ==
              std::vector{next, next + 1});
        world.proxy.await_cuts();
        next += 2;
    }
    CHECK(world.other().pop<std::uint32_t>(hero, "Inventory").value() == std::vector{next});
}

TEST_CASE("a request of many frames is applied once and whole across a cut") {
    ProxiedWorld world;
    define_blob(world.client());
    std::vector<std::byte> values(100 * blob_bytes, std::byte{7});
    std::size_t count = 0;
    for (const auto at : {mid_request, before_request, before_reply}) {
        world.proxy.plan({{at}});
        const auto entities = world.client().spawn(100, Column::each("Blob", values)).value();
        CHECK(world.other().count({.where = "Blob.words[4095] == 506381209866536711"}).value() ==
              (count += 100));
        CHECK(world.other().expect(entities));
    }
}

TEST_CASE("pipelined requests keep their order across a cut and a crash") {
    const bool crashes = GENERATE(false, true);
    ProxiedWorld world;
    world.client().spawn({}, "name 0").value();
    world.proxy.plan({{before_reply, 20}});
    auto batch = world.client().batch();
    std::vector<Ticket> tickets;
    std::vector<Promised<Entity>> promised;
    const auto send = [&](int requests) {
        for (; requests > 0; --requests) {
            batch.rename("name " + std::to_string(tickets.size()),
                         "name " + std::to_string(tickets.size() + 1));
            promised.push_back(batch.spawn());
            tickets.push_back(requests % 4 == 1 ? batch.send() : batch.queue());
        }
    };
    send(20);
    world.proxy.await_cuts();
    if (crashes) {
        world.daemon->stop(SIGKILL);
        world.start();
    }
    send(20);

    std::vector<Entity> spawned{Entity{0, 1}};
    for (std::size_t i = 0; i < tickets.size(); ++i) {
        const auto reply = tickets[i].receive().value();
        CHECK(reply.sequence() == Sequence{i + 2});
        spawned.push_back(reply[promised[i]]);
    }
    CHECK((all_entities(world.other()) == spawned));
}

TEST_CASE("a request that the old connection delivers late is not applied") {
    ProxiedWorld world;
    world.proxy.plan({{delayed_request}});
    world.client().spawn().value();
    CHECK(world.proxy.deliver_late() == ErrorCode::superseded);
    CHECK(world.other().count().value() == 1);
}

TEST_CASE("a recalled reply has the results of its writes and says that it lacks the others") {
    ProxiedWorld world;
    auto batch = world.client().batch();
    const auto before = batch.count();
    const auto defined = batch.define({{.name = "Tag"}});
    const auto spawned = batch.spawn(2);
    const auto expected = batch.expect(spawned);
    const auto read = batch.get_raw(spawned, {});
    const auto despawned = batch.despawn({spawned.pending(), Entity{}}, IfUnable::skip);
    const auto hash = batch.hash();
    world.proxy.plan({{before_reply}});
    auto ticket = batch.send();
    world.proxy.await_cuts();
    world.other().spawn().value();

    const auto reply = ticket.receive().value();
    CHECK(reply[defined].components.at(0).name == "Tag");
    CHECK(reply[spawned].size() == 2);
    CHECK(reply[despawned].skipped.at(0).index == 1);
    CHECK(reply.has(expected));
    CHECK_FALSE(reply.has(read));
    CHECK_FALSE(reply.has(hash));
    CHECK_THROWS_AS(reply[before], ResultLost);
    CHECK(reply.sequence() == Sequence{1});
    CHECK(world.client().position().sequence == Sequence{2});
}

TEST_CASE("a second resumption checks the latest position and retries from the first") {
    ProxiedWorld world;
    world.client().spawn().value();
    world.proxy.plan({{before_reply}, {before_reply}});
    world.client().spawn().value();
    CHECK((world.proxy.resumed_at() == std::vector{Sequence{1}, Sequence{2}, Sequence{1}}));

    world.proxy.plan({{before_reply}});
    world.client().spawn().value();
    CHECK(world.proxy.resumed_at().back() == Sequence{2});
}

TEST_CASE("a refused request that later ones overtook is not run again") {
    ProxiedWorld world;
    world.proxy.plan({{before_reply, 2}});
    auto batch = world.client().batch();
    batch.despawn("latecomer");
    auto refused = batch.send();
    world.client().spawn({}, "latecomer").value();
    CHECK(error_of(refused.receive()).code == ErrorCode::not_applied);
    CHECK(world.client().count().value() == 1);
}

TEST_CASE("a read is not run again to see a write that was sent after it") {
    ProxiedWorld world;
    world.proxy.plan({{before_reply, 3}});
    auto batch = world.client().batch();
    batch.count();
    auto before = batch.send();
    auto spawned = world.send_spawn();
    const auto count = batch.count();
    auto after = batch.send();

    CHECK(error_of(before.receive()).code == ErrorCode::not_applied);
    CHECK(spawned.receive());
    CHECK(after.receive().value()[count] == 1);
}

TEST_CASE("a read runs again unless its sink has had some of it") {
    ProxiedWorld world;
    const std::size_t count = 500'000;
    world.client().spawn(count).value();
    world.proxy.plan({{mid_reply}});
    CHECK(world.client().query_raw({}, {}).value().count == count);

    const bool writes = GENERATE(false, true);
    auto batch = world.client().batch();
    const auto rows = batch.query_raw({}, {});
    if (writes) {
        batch.despawn(Entity{0, 1});
    }
    world.proxy.plan({{mid_reply}});
    std::size_t seen = 0;
    const auto reply = batch.send().receive(
        [&](const Reply&, std::uint32_t, const Chunk& chunk) { seen += chunk.entities.size(); });
    CHECK((seen > 0 && seen <= count));
    CHECK((writes ? !reply.value().has(rows) : error_of(reply).code == ErrorCode::no_connection));
    CHECK(world.client().is_open());
}

TEST_CASE("a request too large to keep still learns its outcome") {
    const auto at = GENERATE(mid_request, before_request, before_reply);
    ProxiedWorld world;
    define_blob(world.client());
    auto batch = world.client().batch();
    const auto spawned = batch.spawn();
    const auto pad = [&, value = std::vector<std::byte>(blob_bytes)](std::size_t mebibytes) {
        for (std::size_t bytes = 0; bytes < mebibytes << 20U; bytes += blob_bytes) {
            batch.set(std::vector<Entity>{}, Column::all("Blob", value));
        }
    };
    pad(65);
    batch.stage().value();
    world.proxy.plan({{at}, {before_reply}});
    pad(at == mid_request ? 32 : 0);

    const auto reply = batch.execute();
    if (at == before_reply) {
        CHECK(world.other().expect(reply.value()[spawned]));
    } else {
        CHECK(error_of(reply).code == ErrorCode::not_applied);
    }
    CHECK(world.client().count().value() == (at == before_reply ? 1 : 0));
}

TEST_CASE("requests beyond the server's window have an unknown outcome and are not run again") {
    const std::size_t window = 4096;
    ProxiedWorld world;
    world.proxy.plan({{before_reply, window + 4}});
    std::vector<Ticket> tickets;
    while (tickets.size() < window + 4) {
        tickets.push_back(world.send_spawn());
    }
    CHECK(error_of(tickets[3].receive()).code == ErrorCode::outcome_unknown);
    CHECK(tickets[4].receive());
    CHECK(world.client().count().value() == window + 4);
}

TEST_CASE("another world or a lost history is told and stops the client") {
    const auto code = GENERATE(ErrorCode::wrong_world, ErrorCode::history_lost);
    ProxiedWorld world;
    world.client().spawn().value();
    if (code == ErrorCode::history_lost) {
        std::filesystem::copy(world.folder.path() / "data", world.folder.path() / "other");
    }
    world.client().spawn().value();
    world.proxy.plan({{before_request}});
    auto ticket = world.send_spawn();
    world.proxy.await_cuts();
    world.daemon->stop(SIGKILL);
    world.start("other");

    CHECK(error_of(ticket.receive()).code == ErrorCode::outcome_unknown);
    CHECK_FALSE(world.client().is_open());
    CHECK(error_of(world.client().spawn()).code == code);
    CHECK(world.other().count().value() == (code == ErrorCode::history_lost ? 1 : 0));
}

TEST_CASE("a client that cannot reconnect says which outcomes are unknown") {
    ProxiedWorld world({.reconnect_timeout = GENERATE(0ms, 50ms)});
    world.proxy.plan({{before_reply, 2}});
    auto write = world.send_spawn();
    auto read = world.client().batch().send();
    world.proxy.await_cuts();
    world.daemon->stop();

    CHECK(error_of(write.receive()).code == ErrorCode::outcome_unknown);
    CHECK(error_of(read.receive()).code == ErrorCode::no_connection);
    CHECK(error_of(world.client().spawn()).code == ErrorCode::no_connection);
}

TEST_CASE("an idle client finds its server gone before it sends a write") {
    const bool restarts = GENERATE(false, true);
    ProxiedWorld world;
    auto direct = connect({.address = "unix:" + world.socket,
                           .reconnect_timeout = restarts ? 60'000ms : 50ms})
                      .value();
    world.daemon->stop();
    if (restarts) {
        world.start();
    }
    std::this_thread::sleep_for(1100ms);
    const auto spawned = direct.spawn();
    CHECK((restarts ? spawned.has_value() : error_of(spawned).code == ErrorCode::no_connection));
}

TEST_CASE("a mark whose reply is lost is not made again and a backup does not carry on") {
    ProxiedWorld world;
    world.proxy.plan({{before_reply}});
    CHECK(error_of(world.client().mark("once")).code == ErrorCode::outcome_unknown);
    CHECK(world.client().stats().value().history.value().marks.size() == 1);

    std::size_t pieces = 0;
    const auto backup = world.client().backup([&](const Backup&, std::size_t, auto) {
        if (++pieces == 1) {
            world.daemon->stop();
            world.start();
            world.client().count().value();
        }
        return Result<void>{};
    });
    CHECK(error_of(backup).code == ErrorCode::no_connection);
}

TEST_CASE("a followed log resumes after a cut and says that it cannot after a restart") {
    ProxiedWorld world;
    Client& client = world.client();
    client.read_log({.tail = 0, .level = LogLevel::error, .follow = true}).value();
    world.proxy.plan({{before_request}});
    auto ticket = world.send_spawn();
    world.proxy.await_cuts();
    for (const std::string text : {"while away", "once back"}) {
        world.other().write_log(text, LogLevel::error).value();
        const auto lines = client.next_log_lines(1min).value().lines;
        REQUIRE(lines.size() == 1);
        CHECK(lines[0].text == text);
    }

    world.daemon->stop();
    world.start();
    CHECK(error_of(client.next_log_lines(1min)).code == ErrorCode::no_connection);
    CHECK(client.count().value() == 1);
    client.read_log({.follow = true}).value();
    CHECK(client.next_log_lines(0ms));
}

}  // namespace ecsd::test::resume_test
