#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cpp/watching.hpp"

namespace ecsd::test::relations_test {

struct Inside {
    Entity parent;
};

}  // namespace ecsd::test::relations_test

template <>
inline constexpr std::string_view ecsd::component_name<ecsd::test::relations_test::Inside> =
    "Inside";

namespace ecsd::test::relations_test {

struct BagWorld : TestWorld {
    BagWorld()
        : TestWorld(schema_components("tests/client/cpp/bags.fbs"),
                    {"--max-frame-bytes", "262144"}) {}

    /// Each is inside the one before it.
    std::vector<Entity> spawn_chain(std::size_t length, const Names& names = {}) {
        std::vector<Inside> links(length);
        for (std::uint32_t i = 1; i < length; ++i) {
            links[i].parent = pending_entity(i - 1);
        }
        return client.spawn(length, links, names).value();
    }
};

/// Enough that handles alone fill several frames.
constexpr std::size_t many = 70'000;

TEST_CASE("a get with dependents gives each entity once and the targets first") {
    BagWorld world;
    const auto chain = world.spawn_chain(4);
    const Entity stale{9, 1};
    const auto rows = world.client
                          .get_with_dependents<std::optional<Inside>>(
                              {chain[2], stale, chain[1], chain[2]}, IfUnable::skip)
                          .value();
    std::vector<Entity> seen;
    for (const auto [entity, inside] : rows) {
        seen.push_back(entity);
        CHECK(inside->parent.slot + 1 == entity.slot);
    }
    CHECK(seen == std::vector{chain[2], chain[1], chain[3]});
    CHECK(rows.skipped().at(0).index == 1);
    CHECK(
        error_of(world.client.get_with_dependents_raw(chain[0], {.components = {"Inside"}})).code ==
        ErrorCode::invalid_argument);
}

TEST_CASE("a get with dependents is never cut into pieces") {
    BagWorld world;
    const auto chain = world.spawn_chain(many);
    CHECK(world.client.get_with_dependents(chain[0]).value().size() == many);
    CHECK(error_of(world.client.get_with_dependents(chain)).code == ErrorCode::limit_exceeded);
}

TEST_CASE("a despawn that is cut into pieces may list children after their parent") {
    BagWorld world;
    const auto names = numbered_names(many);
    const auto chain = world.spawn_chain(many, names);
    const bool by_name = GENERATE(false, true);
    const auto applied = by_name ? world.client.despawn(names) : world.client.despawn(chain);
    CHECK(applied.value().count == many);
    CHECK(world.client.count().value() == 0);
}

TEST_CASE("watches and mirrors give the cause of each entity that a cascade took") {
    BagWorld world;
    const auto chain = world.spawn_chain(3);
    std::map<Entity, Entity> causes;
    std::size_t removed = 0;
    const WatchCallbacks<Inside> callbacks{
        .removed = [&](Entity, WatchEvent why,
                       Inside*) { removed += why == WatchEvent::despawned ? 1 : 0; },
        .updated =
            [&](const WatchUpdate<Inside>& update) {
                for (const auto& [entities, from] : update.cascaded) {
                    for (std::size_t i = 0; i < entities.size(); ++i) {
                        causes[entities[i]] = from[i];
                    }
                }
            }};
    const std::map<Entity, Entity> expected{{chain[1], chain[0]}, {chain[2], chain[1]}};

    const auto watch = world.client.watch<Inside>({}, callbacks).value();
    auto mirror = Mirror<Inside>::connect({.address = world.daemon.address()}).value();
    next_poll(world.client).value();
    next_poll(mirror).value();
    world.client.despawn(chain[0]).value();
    next_poll(world.client).value();
    CHECK((removed == 3 && std::exchange(causes, {}) == expected));
    poll_until([&](std::chrono::milliseconds time) { mirror.poll(time, callbacks).value(); },
               [&] { return mirror.empty(); });
    CHECK((removed == 6 && causes == expected));
}

TEST_CASE("statistics list the indexes") {
    BagWorld world;
    world.spawn_chain(3);
    const auto indexes = world.client.stats().value().indexes;
    REQUIRE(indexes.size() == 1);
    CHECK(indexes[0].name == "Inside.parent");
    CHECK(indexes[0].kind == "relation");
    CHECK((indexes[0].entries == 2 && indexes[0].bytes > 0));
}

}  // namespace ecsd::test::relations_test
