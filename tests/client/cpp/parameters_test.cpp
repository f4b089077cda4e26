#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "client/cpp/support/fake_server.hpp"
#include "client/cpp/watching.hpp"
#include "support/random.hpp"

namespace ecsd::test::parameters_test {

std::vector<int> hit_points(Client& client, const Target& target) {
    std::vector<int> points;
    for (const auto [entity, health] : client.get<Health>(target).value()) {
        points.push_back(health.hp());
    }
    return points;
}

std::vector<int> counting(std::size_t count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

TEST_CASE("a parameter is a value in every command that takes a filter, and never an expression") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const std::vector<std::string> emails{"ann@example.org", R"(x" or Label != "x)", "x"};
    const auto accounts = client.spawn(3, {Column::text("Label", emails), Health{}}).value();
    const Filter odd{.where = "Label == $email", .params = {{"email", emails[1]}}};

    REQUIRE(client.count({.where = R"(Label == ")" + emails[1] + '"'}).value() == 3);
    CHECK(client.count(odd).value() == 1);
    CHECK(std::get<0>(*client.query<Health>(odd).value().begin()) == accounts[1]);
    CHECK(client.get<Health>(odd).value().size() == 1);
    CHECK(client.expect(accounts[1], odd));
    CHECK(error_of(client.expect(accounts[0], odd)).code == ErrorCode::expectation_failed);
    CHECK(client.expect(odd, odd));
    CHECK(client.expect_count(odd, {1, 1}));
    CHECK(client.set(odd, Health{4, 4}).value().count == 1);
    CHECK(client.update(odd, "Health.hp += 1").value().count == 1);
    CHECK(hit_points(client, accounts) == std::vector{0, 5, 0});
    CHECK(client.push(odd, "Inventory", std::uint32_t{7}).value().count == 1);
    CHECK(client.pop<std::uint32_t>(odd, "Inventory").value().size() == 1);
    CHECK(client.set_ttl(odd, std::chrono::hours(1)).value().count == 1);
    CHECK(client.remove<Health>(odd).value().count == 1);
    CHECK(client.despawn(odd).value().count == 1);
    CHECK(client.count().value() == 2);
}

TEST_CASE("parameters in braces mean what they look like") {
    TestWorld world;
    Client& client = world.client;
    const auto both =
        client.spawn(2, {Position{}, Velocity{2, 4, 6}, Health{}}, {"a", "b"}).value();

    client.update("a", "Position += Velocity * $dt", {{"dt", 0.5}}).value();
    client.update("b", "Position = $spot * $by", {{"spot", {1, 0, 2}}, {"by", 3}}).value();
    CHECK(positions_of(client, both) == std::vector<Position>{{1, 2, 3}, {3, 0, 6}});

    client.update(both, "Health.hp = $each", {{"each", {4, 5}}}, IfUnable::skip).value();
    client.update(both, "Health.hp += 1", {}).value();
    CHECK(hit_points(client, both) == std::vector{5, 6});

    CHECK(client.count({.where = "@name in $names", .params = {{"names", {"a", "b"}}}}).value() ==
          2);
    CHECK(client.count({.where = "@name == $x or @name == $y", .params = {{"x", "a"}, {"y", "b"}}})
              .value() == 2);
}

TEST_CASE("a filter and its command share their parameters, and a name has one value") {
    TestWorld world;
    Client& client = world.client;
    const auto entities = client.spawn(2, std::vector<Health>{{1, 0}, {9, 0}}).value();
    const Filter weak{.where = "Health.hp < $low", .params = {{"low", 5}}};

    CHECK_THAT(error_of(client.update(weak, "Health.hp = $low", {{"low", 6}})).message,
               contains("$low is given twice"));
    CHECK_THAT(error_of(client.update(weak, "Health.hp = 0", {{"$low", 6}})).message,
               contains("with no $"));
    client.update(weak, "Health.hp += $more", {{"low", 5}, {"more", 2}}).value();
    client.update(weak, "Health.hp += $low").value();
    CHECK(hit_points(client, entities) == std::vector{8, 9});
}

TEST_CASE("lists of a million values reach their targets under the default limits of size") {
    TestWorld world(game_components(), {"--max-request-time", "10m"});
    Client& client = world.client;
    constexpr std::size_t million = 1'000'000;
    const auto entities = client.spawn(million, {Health{}, Position{}}).value();
    const auto points = counting(million);
    std::vector<std::array<float, 3>> spots;
    spots.reserve(million);
    for (const int point : points) {
        spots.push_back({static_cast<float>(point), 1, 2});
    }
    client.update(entities, "Health.hp = $hp; Position = $spot", {{"hp", points}, {"spot", spots}})
        .value();
    CHECK((hit_points(client, entities) == points));
    CHECK((positions_of(client, entities) == numbered_positions(million)));

    const auto some = std::span(entities).first(100'000);
    CHECK(client.count({.where = "@entity in $ids", .params = {{"ids", some}}}).value() ==
          some.size());
}

TEST_CASE("an update that is cut into pieces does what it does whole") {
    const auto seed = GENERATE(1U, 2U);
    CAPTURE(seed);
    Random random(seed);
    constexpr std::size_t count = 6000;
    const auto names = numbered_names(count);
    std::vector<Entity> targets;
    std::vector<int> gains;
    std::vector<std::string> foes;
    // As many as there are targets, so that only the text says that it is not a value for each.
    std::vector<std::uint8_t> lucky;
    std::vector<std::string> hashes;
    for (const char* frame_bytes : {"262144", "16777216"}) {
        TestWorld world(game_components(), {"--max-frame-bytes", frame_bytes});
        Client& client = world.client;
        const auto entities =
            client.spawn(count, {Health{}, Position{}, game::Target{}}, names).value();
        while (targets.size() < 5 * count) {
            targets.push_back(random.one_in(50) ? Entity{} : random.pick(entities));
            gains.push_back(random.below(100));
            foes.push_back(random.pick(names));
            lucky.push_back(static_cast<std::uint8_t>(targets.size() / 1000));
        }
        const auto applied =
            client
                .update(
                    targets,
                    R"(Health.hp += $gain; Health.max += if(Health.hp IN ($lucky, 99) or @name == "\"->", 1, 0)
               Target.entity = $foe; Position += $way * $gain)",
                    {{"gain", gains}, {"foe", foes}, {"lucky", lucky}, {"way", {1, 2, 3}}},
                    IfUnable::skip)
                .value();
        CHECK(applied.count + applied.skipped.size() == targets.size());
        CHECK(targets.at(applied.skipped.back().index) == Entity{});
        hashes.push_back(client.hash().value());
    }
    CHECK(hashes[0] == hashes[1]);
}

TEST_CASE("an update through handles is never cut, so it reads the world as it was") {
    TestWorld world;
    Client& client = world.client;
    // Handles alone are over the size at which other commands are cut.
    const auto chain = client.spawn(70'000, {Health{1, 0}, game::Target{}}).value();
    const std::vector<Entity> first(chain.size(), chain.front());
    client.set(chain, Column::field("Target", "entity", first)).value();

    client.update(chain, "Health.hp += Target.entity->Health.hp").value();
    CHECK(client.count({.where = "Health.hp == 2"}).value() == chain.size());
}

TEST_CASE("an update that pieces would change is refused if it is larger than a frame") {
    TestWorld world(game_components(), {"--max-frame-bytes", "262144"});
    Client& client = world.client;
    const auto entities = client.spawn(40'000, {Health{}, game::Target{}}).value();
    const auto before = client.hash().value();
    const auto refusal = [&](const char* assignments, std::size_t values) {
        const auto error =
            error_of(client.update(entities, assignments, {{"n", counting(values)}}));
        CHECK(error.code == ErrorCode::limit_exceeded);
        return error.message;
    };
    CHECK_THAT(refusal("Target.entity->Health.hp -= $n", 40'000), contains("in other entities"));
    CHECK_THAT(refusal("Health.hp = $n", 20'000), contains("20000 values for 40000 targets"));
    CHECK_THAT(refusal("Health.hp = if(Health.hp in $n, 1, $n)", 40'000), contains("is both"));
    CHECK(client.hash().value() == before);
}

TEST_CASE("a watch and a mirror keep their parameters across a restart") {
    RestartableWorld world;
    auto writer = world.connect();
    const auto entities = writer.spawn(3, std::vector<Health>{{1, 0}, {7, 0}, {8, 0}}).value();
    const auto weak = [] { return Filter{.where = "Health.hp < $low", .params = {{"low", 5}}}; };
    auto mirror = Mirror<Health>::connect(world.options(), weak()).value();
    auto client = world.connect();
    std::size_t watched = 0;
    const Watch watch = client
                            .watch<Health>(weak(), {.reset = [&] { watched = 0; },
                                                    .added = [&](Entity, Health&) { ++watched; }})
                            .value();
    const auto poll = [&](std::chrono::milliseconds time) {
        mirror.poll(time).value();
        client.poll(time).value();
    };
    poll_until(poll, [&] { return mirror.size() == 1 && watched == 1; });

    world.daemon->stop(SIGTERM);
    world.start();
    writer.set(entities[1], Health{2, 0}).value();
    poll_until(poll, [&] { return mirror.size() == 2 && watched == 2; });
    CHECK(mirror.find<Health>(entities[2]) == nullptr);
}

TEST_CASE("a server without the language is sent only what it understands") {
    const FakeServer server([](Peer& peer) {
        peer.welcome();
        peer.reply(peer.read_number(), counts({7}));
        peer.await_hang_up();
    });
    auto client = server.connect();
    for (const Error& error :
         {error_of(client.count({.params = {{"a", 1}}})),
          error_of(client.update("a", "A.b = $a", {{"a", 1}})),
          error_of(client.query<>({}, {.order_by = "@name"})),
          error_of(client.aggregate({}, {"count()"})), error_of(client.explain())}) {
        CHECK(error.code == ErrorCode::unsupported_feature);
    }
    CHECK(client.count({.where = "A.b > 1"}).value() == 7);
}

}  // namespace ecsd::test::parameters_test
