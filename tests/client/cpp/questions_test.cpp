#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "client/cpp/game.hpp"
#include "support/random.hpp"

namespace ecsd::test::questions_test {

TEST_CASE("ordered rows stay in order across tables and chunks") {
    TestWorld world;
    Client& client = world.client;
    Random random(1);
    std::vector<int> expected;
    for (const Columns& tag : {Columns{type<Enemy>}, Columns{type<game::Player>}}) {
        std::vector<Health> healths;
        while (healths.size() < 60'000) {
            expected.push_back(healths.emplace_back(random.below(1'000'000), 0).hp());
        }
        client.set(client.spawn(healths.size(), healths).value(), tag).value();
    }
    std::ranges::sort(expected);

    const auto rows =
        client.query<Health>({.params = {{"sign", -1}}}, {.order_by = "Health.hp * $sign desc"})
            .value();
    CHECK(rows.chunks().size() > 1);
    std::vector<int> found;
    for (const auto [entity, health] : rows) {
        found.push_back(health.hp());
    }
    CHECK((found == expected));
}

TEST_CASE("paging by entity sees each one once while the world changes") {
    TestWorld world;
    Client& client = world.client;
    const auto entities = client.spawn(10, Health{}).value();
    std::vector<Entity> seen;
    for (Entity last;; last = seen.back()) {
        const auto page =
            client
                .query<Health>({.where = "@entity > $last", .params = {{"last", last}}},
                               {.limit = 3, .order_by = "@entity"})
                .value();
        if (page.empty()) {
            break;
        }
        for (const auto [entity, health] : page) {
            seen.push_back(entity);
            client.set(entity, type<Enemy>).value();
        }
        client.despawn(seen.back()).value();
    }
    CHECK(seen == entities);
}

TEST_CASE("groups have named columns that are read as their own type or a wider one") {
    TestWorld world(trails_components());
    Client& client = world.client;
    const game::Allegiance raiders{game::Faction_Raiders, true};
    const auto pair =
        client.spawn(2, {raiders, Health{-4, 0}, Position{0.5, 0, 0}}, {"b", "a"}).value();
    client.spawn(Health{7, 0}).value();

    auto batch = client.batch();
    const auto promised =
        batch.aggregate({.params = {{"by", 2}}},
                        {"sum(Health.hp * $by) as hp", "count()", "min(@name) as name",
                         "min(@entity) as first", "max(Position.x) as x"},
                        {"Allegiance.faction as side", "Allegiance.hostile"});
    const Groups groups = batch.execute().value()[promised];

    REQUIRE(groups.size() == 2);
    CHECK(groups["side"].at<game::Faction>(0) == game::Faction_Raiders);
    CHECK(groups["side"].at<std::string>(0) == "Raiders");
    CHECK(groups["side"].at<std::optional<int>>(1) == std::nullopt);
    CHECK(groups["Allegiance.hostile"].at<bool>(0));
    CHECK(groups["hp"].at<std::int64_t>(0) == -16);
    CHECK(groups["hp"].at<std::optional<std::int64_t>>(1) == 14);
    CHECK(groups["count()"].at<std::int64_t>(0) == 2);
    CHECK(groups["name"].at<std::string_view>(0) == "a");
    CHECK_FALSE(groups["name"].has(1));
    CHECK(groups["first"].at<Entity>(0) == pair[0]);
    CHECK(groups["x"].at<double>(0) == 0.5);

    CHECK_THROWS_AS(groups["hp"].at<int>(0), std::invalid_argument);
    CHECK_THROWS_AS(groups["hp"].at<std::uint64_t>(0), std::invalid_argument);
    CHECK_THROWS_AS(groups["hp"].at<double>(0), std::invalid_argument);
    CHECK_THROWS_AS(groups["hp"].at<std::string>(0), std::invalid_argument);
    CHECK_THROWS_AS(groups["count()"].at<int>(0), std::invalid_argument);
    CHECK_THROWS_AS(groups["name"].at<std::optional<bool>>(1), std::invalid_argument);
    CHECK_THROWS_AS(groups["x"].at<float>(1), std::out_of_range);
    CHECK_THROWS_AS(groups["hp"].at<std::int64_t>(2), std::out_of_range);
    CHECK_THROWS_AS(groups["gold"], std::out_of_range);

    const auto none =
        client.aggregate({.where = "Health.hp > 99"}, {"count() as n"}, {"@name"}).value();
    CHECK((none.empty() && none["@name"].is_text));
    CHECK_THAT(error_of(client.aggregate({}, {"count()", "sum(Helth.hp)"})).message,
               contains("line 2"));
}

TEST_CASE("groups that come in several parts are put together") {
    TestWorld world(trails_components());
    Random random(1);
    std::map<std::string, std::int64_t> sums;
    std::vector<std::string> labels;
    std::vector<Health> healths;
    while (labels.size() < 20'000) {
        labels.push_back(std::to_string(random.below(15'000)) + std::string(200, 'x'));
        sums[labels.back()] += healths.emplace_back(random.below(100), 0).hp();
    }
    world.client.spawn(labels.size(), {Column::text("Label", labels), healths}).value();
    world.client.spawn().value();

    const auto groups = world.client.aggregate({}, {"sum(Health.hp) as hp"}, {"Label"}).value();
    REQUIRE(groups.size() == sums.size() + 1);
    CHECK_FALSE(groups["Label"].has(sums.size()));
    std::map<std::string, std::int64_t> found;
    for (std::size_t i = 0; i < sums.size(); ++i) {
        found[groups["Label"].at<std::string>(i)] = groups["hp"].at<std::int64_t>(i);
    }
    CHECK((found == sums));
}

TEST_CASE("an explanation counts the rows that were visited and matched") {
    TestWorld world;
    Client& client = world.client;
    client.spawn(3, Health{1, 0}).value();
    client.spawn(4, {Health{9, 0}, type<Enemy>}).value();
    const Filter weak{.where = "Health.hp < $low", .params = {{"low", 5}}};

    auto batch = client.batch();
    const auto of_query = batch.explain(weak, {.limit = 2, .order_by = "@entity desc"});
    const auto of_enemies = batch.explain<Enemy>(weak);
    const auto of_aggregate = batch.explain_aggregate(weak, {"count()"}, {"Health.max"});
    const auto reply = batch.execute().value();
    for (const Explanation& explanation : {reply[of_query], reply[of_aggregate]}) {
        CHECK(explanation.visited == 7);
        CHECK(explanation.matched == 3);
    }
    CHECK(reply[of_enemies].visited == 4);
    CHECK_THAT(reply[of_query].steps.back(), contains("@entity desc"));
    CHECK_THAT(reply[of_aggregate].steps.back(), contains("Health.max"));
}

}  // namespace ecsd::test::questions_test
