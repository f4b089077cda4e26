#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "client/cpp/game.hpp"

namespace ecsd::test::collections_test {

using Points = std::vector<Position>;

constexpr auto inventory = type<game::Inventory>;

std::vector<Items> popped_items(const Popped<std::uint32_t>& popped) {
    std::vector<Items> items;
    for (const auto [entity, taken] : popped) {
        items.emplace_back(taken.begin(), taken.end());
    }
    return items;
}

template <class Trail>
void check_trail(Client& client) {
    const auto points = numbered_positions(6);
    const auto both = client.spawn(2).value();
    const auto trail = [&](Entity entity) {
        return client.get<Elements<Trail, Position>>(entity).value();
    };
    CHECK(client.push(both, type<Trail>, points).value().count == 2);
    client.push_each(both, type<Trail>, std::array{points[0], points[1]}, {.keep = 3}).value();
    CHECK(trail(both[0]) == Points{points[4], points[5], points[0]});
    CHECK(client.pop<Position>(both[1], type<Trail>, {.count = 2, .newest = true}).value() ==
          Points{points[5], points[1]});
    CHECK(trail(both[1]) == Points{points[4]});
}

TEST_CASE("every kind of collection takes pushes and pops") {
    TestWorld world(trails_components());
    check_trail<game::TrailQueue>(world.client);
    check_trail<game::TrailFixedRing>(world.client);
    check_trail<game::TrailFixedList>(world.client);
    check_trail<game::TrailList>(world.client);
    check_trail<game::TrailArrayRing>(world.client);
}

TEST_CASE("values and names can be expected exactly") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const Position start{0.0F, std::numeric_limits<float>::quiet_NaN(), 3};
    const auto items = Column::elements(inventory, Items{1, 2, 3});
    const auto both = client.spawn(2, {start, items}, {"hero", ""}).value();
    const auto fails = [](const Result<void>& result) {
        return !result && result.error().code == ErrorCode::expectation_failed;
    };

    CHECK(client.expect_values(both, {start, items}));
    CHECK(client.expect_values(both, Column::field(type<Position>, "x", 0.0F)));
    CHECK(fails(client.expect_values(both, Column::field(type<Position>, "x", -0.0F))));
    const auto last = Column::elements(inventory, 3U);
    CHECK(client.expect_values(both, last, {{inventory, -1, 1}}));
    CHECK(fails(client.expect_values(both, last, {{inventory, 1, 1}})));
    CHECK(fails(client.expect_values(both, last)));
    CHECK(client.expect_names(both, {"hero", ""}));
    CHECK(fails(client.expect_names(both, {"", ""})));
}

TEST_CASE("each edit takes one value for all targets or one for each") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const auto both = client.spawn(2, Column::elements(inventory, Items{1, 2, 3})).value();
    const auto after = [&](const Result<Applied>& applied) {
        CHECK(applied.value().count == 2);
        return items_of(client, both);
    };
    using All = std::vector<Items>;
    CHECK(after(client.push(both, inventory, 4U)) == All{{1, 2, 3, 4}, {1, 2, 3, 4}});
    CHECK(after(client.push_each(both, inventory, All{{}, {5, 6}})) ==
          All{{1, 2, 3, 4}, {1, 2, 3, 4, 5, 6}});
    CHECK(after(client.set_at(both, inventory, -1, 9U)) == All{{1, 2, 3, 9}, {1, 2, 3, 4, 5, 9}});
    CHECK(after(client.set_at(both, inventory, {0, 1}, Items{7, 8})) ==
          All{{7, 2, 3, 9}, {1, 8, 3, 4, 5, 9}});
    CHECK(after(client.erase_value(both, inventory, 3U)) == All{{7, 2, 9}, {1, 8, 4, 5, 9}});
    CHECK(after(client.erase_value(both, inventory, Items{2, 4})) == All{{7, 9}, {1, 8, 5, 9}});
    CHECK(after(client.erase_at(both, inventory, {0, -2})) == All{{9}, {1, 8, 9}});
    CHECK(after(client.trim(both, inventory, std::vector{5, 2})) == All{{9}, {8, 9}});
    CHECK(popped_items(client.pop<std::uint32_t>(both, inventory).value()) == All{{9}, {8}});
    CHECK(after(client.push(Filter{}, "Inventory", Items{1, 2})) == All{{1, 2}, {9, 1, 2}});
    CHECK(after(client.clear(Filter{}, inventory)) == All{{}, {}});
    CHECK(after(client.set(both, Column::elements(inventory, All{{3}, {4, 5}}))) ==
          All{{3}, {4, 5}});
    CHECK(after(client.insert(both, inventory, -1, 6U)) == All{{3, 6}, {4, 5, 6}});
    CHECK(after(client.insert(both, inventory, {0, -2}, Items{1, 2})) ==
          All{{1, 3, 6}, {4, 5, 2, 6}});
}

TEST_CASE("a target that is unable refuses the request or is skipped") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const auto both =
        client.spawn(2, Column::elements(inventory, std::vector<Items>{{}, {7}})).value();
    const auto skips_first = [](const std::vector<Skipped>& skipped, ErrorCode reason) {
        return skipped.size() == 1 && skipped[0].index == 0 && skipped[0].reason == reason;
    };
    const auto skip = IfUnable::skip;
    CHECK(error_of(client.pop<std::uint32_t>(both, inventory)).code == ErrorCode::no_element);
    CHECK(client.pop<std::uint32_t>(both[0], inventory, {.if_unable = skip}).value().empty());
    CHECK(skips_first(client.set_at(both, inventory, 0, 8U, skip).value().skipped,
                      ErrorCode::no_element));
    const auto popped = client.pop<std::uint32_t>(both, inventory, {.if_unable = skip}).value();
    CHECK(popped_items(popped) == std::vector<Items>{{8}});
    CHECK(skips_first(popped.skipped(), ErrorCode::no_element));
    CHECK(client.erase_at(both, inventory, 0, skip).value().skipped.size() == 2);
    CHECK(client.erase_value(both, inventory, 8U, skip).value().skipped.size() == 2);
    CHECK(client.clear(both, "TrailList", skip).value().skipped.size() == 2);

    const std::vector points{Points(33), Points(32)};
    CHECK(error_of(client.push_each(both, "TrailFixedList", points)).code ==
          ErrorCode::collection_full);
    CHECK(skips_first(
        client.push_each(both, "TrailFixedList", points, {.if_unable = skip}).value().skipped,
        ErrorCode::collection_full));
}

TEST_CASE("a batch trades an item for gold or does nothing") {
    TestWorld world(trails_components());
    world.client.spawn({Column::elements(inventory, Items{7, 3}), Health{30, 0}}, "hero").value();
    auto batch = world.client.batch();
    for (const int gold : {80, 130}) {
        batch.set("hero", Health{gold, 0});
        batch.erase_value("hero", inventory, 7U);
        const auto reply = batch.execute();
        CHECK((gold == 80 ? reply.has_value() : error_of(reply).command == 1));
    }
    const auto [health, items] = world.client.get<Health, Inventory>("hero").value();
    CHECK(health.hp() == 80);
    CHECK(items == Items{3});
}

TEST_CASE("untyped columns carry offsets and ring lengths and a range gives whole sizes") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const auto points = numbered_positions(5);
    const auto bytes = std::as_bytes(std::span(points));
    const std::vector<std::uint32_t> offsets{0, 48, 60};
    const Component ring = client.describe("TrailArrayRing").value().front();
    const auto both =
        client.spawn(2, Column::each(ring, bytes, offsets).with_capacities({3, 0})).value();
    client.push_raw(both, Column::each(ring, bytes.first(24))).value();

    const auto rows =
        client.get_raw(both, {.components = {ring}, .ranges = {{ring, -2, 1}}}).value();
    const RawColumn& column = rows.chunks.at(0).columns.at(0);
    CHECK(std::ranges::equal(column[0], bytes.subspan(36, 12)));
    CHECK(std::ranges::equal(column[1], bytes.subspan(48, 12)));
    CHECK(std::ranges::equal(column.capacities, Items{3, 64}));
    CHECK(std::ranges::equal(column.sizes, Items{3, 2}));
    CHECK(client.get<Elements<game::TrailArrayRing, Position>>(both[0], {{ring, 1}}).value() ==
          Points{points[3], points[0]});

    const auto popped = client.pop_raw(both[1], "TrailArrayRing").value();
    CHECK(std::ranges::equal(popped.chunks.at(0).columns.at(0)[0], bytes.last(12)));
    const auto others = client.get_raw(both[1], {.others = true}).value();
    CHECK(std::ranges::equal(others.chunks.at(0).columns.at(0)[0], bytes.subspan(12, 12)));
}

TEST_CASE("arguments that do not fit their targets are refused before they are sent") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const auto both = client.spawn(2, Column::elements(inventory, 1U)).value();
    const std::vector<std::byte> bytes(8);
    const auto with_offsets = [&](const Items& offsets) {
        return client.set(both, Column::each("Inventory", bytes, offsets));
    };
    const std::vector<std::pair<Result<Applied>, std::string>> refusals{
        {with_offsets({0, 8}), "has 1 values for 2 entities"},
        {with_offsets({0, 12, 8}), "must rise from 0 to the 8 bytes"},
        {with_offsets({0, 4, 12}), "must rise from 0 to the 8 bytes"},
        {with_offsets({0, 3, 8}), "elements of 4 bytes, but value 0 has 3"},
        {client.set(both, Column::each("Inventory", bytes)), "needs offsets"},
        {client.set(both, Column::each("Health", bytes, Items{0, 0, 8})), "no offsets"},
        {client.set(both, Column::field("Inventory", "items", 1U)), "has no field"},
        {client.set(both, Column::all("TrailArrayRing", {}).with_capacities(-1)), "length of -1"},
        {client.push_each(both, inventory, Items{1}), "has 1 values for 2 entities"},
        {client.push_each(Filter{}, inventory, Items{1}), "in no order"},
        {client.erase_value_raw(both, Column::all("Inventory", bytes)), "of 4 bytes, not 8"},
        {client.trim(both, inventory, std::vector{1}), "1 lengths for 2 entities"},
        {client.erase_at(Filter{}, inventory, {1, 2}), "no list of indexes"},
        {client.clear(both, "Health"), "game.Health is a struct, not a collection"},
        {client.set_ttl(both, std::chrono::microseconds(-1)), "from zero"},
        {client.set_ttl(both, std::chrono::hours::max()), "a thousand years"},
    };
    for (const auto& [result, message] : refusals) {
        CHECK_THAT(error_of(result).message, contains(message));
        CHECK(error_of(result).code == ErrorCode::invalid_argument);
    }
    CHECK(client.stats().value().refused == 0);
}

TEST_CASE("an erased value matches any zero or NaN, and the journal replays to the same world") {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const TemporaryDirectory data;
    const std::vector<std::string> flags{"--data", data.path()};
    std::optional<TestWorld> world(std::in_place, trails_components(), flags);
    constexpr auto trail = type<game::TrailList>;
    const std::vector<Position> points{{-0.F, -nan, 0}, {5, 5, 5}, {0, nan, 0}};
    const auto pair = world->client.spawn(2, Column::elements(trail, points)).value();

    const auto erased = world->client
                            .erase_value({pair[0], pair[0], pair[0], pair[1]}, trail,
                                         Position{0, nan, 0}, IfUnable::skip)
                            .value();
    CHECK((erased.count == 3 && erased.skipped.at(0).index == 2));
    using Trail = Elements<game::TrailList, Position>;
    CHECK(world->client.get<Trail>(pair[0]).value().size() == 1);
    CHECK(std::signbit(world->client.get<Trail>(pair[1]).value().at(0).x()));

    const auto hash = world->client.hash().value();
    world->daemon.stop(SIGKILL);
    world.emplace(trails_components(), flags);
    CHECK(world->client.hash().value() == hash);
}

}  // namespace ecsd::test::collections_test
