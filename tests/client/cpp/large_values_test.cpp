#include <chrono>
#include <numeric>
#include <string>
#include <vector>

#include "client/cpp/game.hpp"

namespace ecsd::test::large_values_test {

constexpr auto inventory = type<game::Inventory>;

struct SmallFrames : TestWorld {
    SmallFrames() : TestWorld(trails_components(), {"--max-frame-bytes", "262144"}) {}
};

Items counted(std::size_t count, std::uint32_t first = 0) {
    Items items(count);
    std::iota(items.begin(), items.end(), first);
    return items;
}

/// More than a frame of `SmallFrames`.
constexpr std::size_t huge = 70'000;

TEST_CASE("values of any size stay with their entities across frames") {
    SmallFrames world;
    Client& client = world.client;
    constexpr std::size_t count = 600;
    std::vector<Items> items;
    std::vector<std::string> labels;
    std::vector<std::chrono::hours> ttls;
    for (std::uint32_t i = 0; i < count; ++i) {
        items.push_back(counted(i % 2 == 0 ? i : 0, i));
        labels.emplace_back(i, 'x');
        ttls.emplace_back(i + 1);
    }
    const auto all =
        client
            .spawn(count, {Column::elements(inventory, items), Column::text("Label", labels)}, {},
                   ttls)
            .value();
    CHECK((items_of(client, all) == items));
    std::size_t right = 0;
    for (const auto [entity, label, ttl] : client.get<Text<game::Label>, Ttl>(all).value()) {
        right += label == labels[right] &&
                         std::chrono::ceil<std::chrono::hours>(ttl.value()) == ttls[right]
                     ? 1
                     : 0;
    }
    CHECK(right == count);
}

TEST_CASE("edits of many entities keep their numbers and skips across frames") {
    SmallFrames world;
    Client& client = world.client;
    constexpr std::uint32_t count = 34'000;
    auto all = client.spawn(count).value();
    client.push_each(all, inventory, counted(count)).value();
    all.back() = Entity{};
    std::vector<int> lengths(count, 1);
    lengths[count - 2] = 0;
    CHECK(client.trim(all, inventory, lengths, IfUnable::skip).value().count == count - 1);

    const auto popped =
        client.pop<std::uint32_t>(all, inventory, {.if_unable = IfUnable::skip}).value();
    Items taken;
    for (const auto [entity, elements] : popped) {
        taken.push_back(elements[0]);
    }
    CHECK((taken == counted(count - 2)));
    REQUIRE(popped.skipped().size() == 2);
    CHECK(popped.skipped()[0].index + popped.skipped()[1].index == 2 * count - 3);
}

TEST_CASE("a collection larger than a frame has the effect and the result of one write") {
    SmallFrames world;
    Client& client = world.client;
    using All = std::vector<Items>;
    const All start{{1}, counted(huge), {2}};
    auto batch = client.batch();
    batch.spawn();
    const auto spawned = batch.spawn(3, Column::elements(inventory, start));
    const auto all = batch.execute().value()[spawned];
    CHECK((items_of(client, all) == start));

    SECTION("with a stale target and a repeated one") {
        const std::vector targets{Entity{}, all[0], all[0], all[2]};
        const All values{counted(huge), counted(huge), {5}, counted(huge, 9)};
        const auto applied =
            client.set(targets, Column::elements(inventory, values), IfUnable::skip).value();
        CHECK(applied.count == 3);
        CHECK(applied.skipped.size() == 1);
        CHECK((items_of(client, all) == All{{5}, counted(huge), counted(huge, 9)}));
    }
    SECTION("for all targets and under a later column") {
        const Column value = Column::elements(inventory, counted(huge, 3));
        CHECK(client.set({all[0], all[0]}, value).value().count == 2);
        client.set(all[2], {value, Column::elements(inventory, 4U)}).value();
        CHECK((items_of(client, all) == All{counted(huge, 3), counted(huge), {4}}));
    }
    SECTION("as a push onto a filter's matches") {
        const auto pushed =
            client.push(Filter{.with = {inventory}}, inventory, counted(huge), {.keep = 2});
        CHECK(pushed.value().count == 3);
        CHECK((items_of(client, all) == All(3, counted(2, huge - 2))));
    }
    SECTION("in a batch that is refused") {
        batch.set(all[0], Column::elements(inventory, counted(huge)));
        batch.despawn(Entity{});
        CHECK(error_of(batch.execute()).command == 1);
        CHECK((items_of(client, all) == start));
    }
}

TEST_CASE("what cannot be written in steps is refused whole") {
    SmallFrames world;
    Client& client = world.client;
    const Entity hero = client.spawn().value();
    const Column items = Column::elements(inventory, counted(huge));
    const auto points = numbered_positions(huge / 3);
    const auto before = client.hash().value();
    CHECK_THAT(error_of(client.set(Filter{.without = {inventory}}, items)).message,
               contains("what the filter matches"));
    CHECK_THAT(error_of(client.set(hero, {items, Column::field("Health", "hp", 1)}, IfUnable::skip))
                   .message,
               contains("set it by itself"));
    CHECK(error_of(client.set(hero, Column::text("Label", std::string(4 * huge, 'x')))).code ==
          ErrorCode::limit_exceeded);
    CHECK(client.push(hero, "TrailFixedList", points, {.if_unable = IfUnable::skip})
              .value()
              .skipped.at(0)
              .reason == ErrorCode::collection_full);
    CHECK(client.hash().value() == before);

    client.push(hero, "TrailFixedList", points, {.keep = 2}).value();
    CHECK(client.get<Elements<game::TrailFixedList, Position>>(hero).value() ==
          std::vector(points.end() - 2, points.end()));
}

}  // namespace ecsd::test::large_values_test
