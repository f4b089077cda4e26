#include <bit>
#include <chrono>
#include <future>
#include <optional>

#include "client/cpp/game.hpp"
#include "support/random.hpp"

namespace ecsd::test {

TEST_CASE("each command of a batch sees those before it and has its own result") {
    TestWorld world;
    auto batch = world.client.batch();
    const auto before = batch.count();
    const auto crowd = batch.spawn(2, Position{});
    const auto hero = batch.spawn(Position{}, "hero");
    batch.set(crowd, type<Enemy>);
    batch.set(hero.pending(), game::Target{std::bit_cast<ecsd_types::Handle>(crowd.pending(1))});
    const auto target = batch.get<game::Target>("hero");
    const auto enemies = batch.query<Enemy>();
    CHECK(batch.size() == 7);

    const auto reply = batch.execute().value();
    CHECK(reply[before] == 0);
    CHECK(std::bit_cast<Entity>(reply[target].entity()) == reply[crowd].at(1));
    CHECK(reply[enemies].size() == 2);
    CHECK(world.client.get<Name>(reply[hero]).value() == "hero");
    CHECK(reply.sequence() == world.client.position().sequence);
}

TEST_CASE("a refused batch changes nothing and names its command") {
    TestWorld world;
    auto batch = world.client.batch();
    batch.spawn(Position{});
    std::optional<std::uint32_t> wrong;
    SECTION("refused by the server") {
        wrong = batch.expect_count({}, {.at_least = 2}).command();
    }
    SECTION("refused by the client") {
        wrong = batch.spawn(Column::tag("Nothing")).command();
    }
    batch.despawn(batch.spawn().pending());

    CHECK(error_of(batch.execute()).command == wrong);
    CHECK(world.client.count().value() == 0);

    CHECK(batch.size() == 0);
    batch.spawn();
    CHECK(batch.execute());
    CHECK(batch.execute());
    CHECK(world.client.count().value() == 1);
}

TEST_CASE("a batch keeps the values that it was given") {
    TestWorld world;
    auto positions = numbered_positions(10'000);
    auto batch = world.client.batch();
    const auto spawned = batch.spawn(positions.size(), positions);
    std::ranges::fill(positions, Position{});

    const auto entities = batch.execute().value()[spawned];
    CHECK((positions_of(world.client, entities) == numbered_positions(10'000)));
}

TEST_CASE("tickets give their own replies in any order") {
    TestWorld world;
    auto batch = world.client.batch();
    batch.spawn();
    const auto one = batch.count();
    auto first = batch.send();
    batch.spawn();
    (void)batch.send();
    batch.despawn(Entity{});
    auto refused = batch.send();
    // A type that is new to the connection makes a request of its own.
    batch.spawn(Health{});
    const auto three = batch.count();
    auto last = batch.send();

    CHECK(world.client.count().value() == 3);
    CHECK(last.receive().value()[three] == 3);
    CHECK(error_of(refused.receive()).code == ErrorCode::null_handle);
    CHECK(first.receive().value()[one] == 1);
}

TEST_CASE("queued requests stay in the client until it sends or waits or is flushed") {
    TestWorld world;
    auto other = world.connect();
    auto batch = world.client.batch();
    const auto queue_spawn = [&] {
        batch.spawn();
        return batch.queue();
    };
    const auto await_count = [&](std::uint64_t count) {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
        while (other.count().value() < count) {
            REQUIRE(std::chrono::steady_clock::now() < deadline);
        }
    };

    (void)queue_spawn();
    other.ping().value();
    CHECK(other.count().value() == 0);
    world.client.flush().value();
    await_count(1);

    (void)queue_spawn();
    (void)batch.send();
    await_count(2);

    (void)queue_spawn();
    world.client.poll({}).value();
    await_count(3);

    queue_spawn().receive().value();
    CHECK(other.count().value() == 4);

    // The queue is bounded.
    for (int i = 0; i < 1000; ++i) {
        (void)queue_spawn();
    }
    await_count(100);
}

TEST_CASE("queued and sent requests of any size run in order") {
    TestWorld world;
    Random random(1);
    const auto entities = world.client.spawn(10'000, Position{}).value();
    auto batch = world.client.batch();
    std::vector<Ticket> tickets;
    for (int i = 0; i < 300; ++i) {
        const auto count = 1 + random.below(random.one_in(10) ? entities.size() : 20);
        batch.set(std::span{entities}.first(count), Position{static_cast<float>(i), 0, 0});
        tickets.push_back(random.one_in(20) ? batch.send() : batch.queue());
    }
    const auto first = number(tickets.front().receive().value().sequence());
    for (std::size_t i = 0; i < tickets.size(); ++i) {
        REQUIRE(tickets[i].receive().value().sequence() == Sequence{first + i});
    }
}

TEST_CASE("sending far more than the sockets hold before receiving does not deadlock") {
    TestWorld world;
    constexpr std::size_t rounds = 400;
    const auto entities = world.client.spawn(20'000, Position{}).value();
    auto batch = world.client.batch();
    std::vector<std::pair<Promised<Rows<Position>>, Ticket>> sent;
    for (std::size_t round = 0; round < rounds; ++round) {
        batch.set(entities, Position{static_cast<float>(round), 0, 0});
        const auto rows = batch.get<Position>(entities);
        sent.emplace_back(rows, batch.send());
    }

    for (std::size_t round = 0; round < rounds; ++round) {
        const auto rows = sent[round].second.receive().value()[sent[round].first];
        REQUIRE(std::get<1>(*rows.begin()).x() == static_cast<float>(round));
    }
}

TEST_CASE("staged commands take effect together at the end") {
    TestWorld world;
    auto observer = world.connect();
    auto batch = world.client.batch();
    const auto first = batch.spawn(Position{});
    CHECK(batch.unsent_bytes() > 0);
    batch.stage().value();
    CHECK(batch.unsent_bytes() == 0);

    batch.set(first, {Health{1, 2}, Column::tag("enemy")});
    const auto second = batch.spawn();
    batch.stage().value();
    CHECK(second.pending() == pending_entity(1));
    CHECK(observer.count().value() == 0);
    CHECK_THAT(error_of(world.client.count()).message, contains("staged"));

    const auto reply = batch.execute().value();
    CHECK(observer.get<Health, Enemy>(reply[first]).value() == Health{1, 2});
    CHECK(world.client.count().value() == 2);
}

TEST_CASE("a staged batch that is not completed is never committed") {
    TestWorld world;
    std::optional batch = world.client.batch();
    batch->spawn(Position{});
    batch->stage().value();

    SECTION("it is destroyed") {
        batch.reset();
    }
    SECTION("it is given a wrong argument") {
        batch->spawn(Column::tag("Enemi"));
        CHECK_THAT(error_of(batch->stage()).message, contains("Did you mean"));
        const auto error = error_of(batch->execute());
        CHECK(error.code == ErrorCode::unknown_component);
        CHECK(error.command == 1);
    }
    CHECK_FALSE(world.client.is_open());
    CHECK(world.connect().count().value() == 0);
}

TEST_CASE("results outlive their client and can be freed on another thread") {
    TestWorld world;
    world.client.spawn(1000, numbered_positions(1000)).value();
    std::optional client = world.connect();
    auto rows = client->query<Position>().value();
    auto batch = client->batch();
    batch.count();
    auto ticket = batch.send();
    client.reset();

    CHECK(error_of(ticket.receive()).code == ErrorCode::no_connection);
    CHECK(error_of(batch.execute()).code == ErrorCode::no_connection);
    auto sum = std::async(std::launch::async, [&rows] {
        float total = 0;
        for (const auto [entity, position] : std::exchange(rows, {})) {
            total += position.x();
        }
        return total;
    });
    CHECK(sum.get() == 499'500);
}

}  // namespace ecsd::test
