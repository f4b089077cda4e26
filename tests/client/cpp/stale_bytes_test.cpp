#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/cpp/support/game_world.hpp"

namespace ecsd::test::stale_bytes_test {

/// Its type says nothing of what the numbers mean.
struct Temper {
    std::uint8_t mood;
};

}  // namespace ecsd::test::stale_bytes_test

template <>
inline constexpr std::string_view ecsd::component_name<ecsd::test::stale_bytes_test::Temper> =
    "Temper";

namespace ecsd::test::stale_bytes_test {

Component temper(const std::vector<std::string>& moods) {
    EnumType type{"Mood", FieldType::uint8};
    for (const auto& name : moods) {
        type.values.push_back({name, std::ssize(type.values)});
    }
    return value_component("Temper", {{.name = "mood",
                                       .type = FieldType::uint8,
                                       .enumeration = std::make_shared<const EnumType>(type)}});
}

/// An angry hero, and a migration after which the number of Angry means Dead.
struct Renumbering {
    TestWorld world{{temper({"Calm", "Angry", "Dead"})}};
    Entity hero = world.client.spawn(Temper{1}).value();
    Client client = world.connect();

    void migrate() { world.client.migrate({temper({"Calm", "Dead", "Angry"})}).value(); }
    std::uint64_t angry() { return world.client.count({.where = "Temper.mood == Angry"}).value(); }
};

TEST_CASE("rows from before an enum was renumbered stay refused, by any client") {
    Renumbering scene;
    const auto rows = scene.client.query<Temper>().value();
    scene.migrate();
    auto newcomer = scene.world.connect();
    for (int attempt = 0; attempt < 3; ++attempt) {
        CHECK(error_of(scene.client.set<Temper>(rows)).code == ErrorCode::schema_changed);
        CHECK(error_of(newcomer.set<Temper>(rows)).code == ErrorCode::schema_changed);
    }
    CHECK(newcomer.set<Temper>(newcomer.query<Temper>().value()));
    CHECK(scene.angry() == 1);
}

TEST_CASE("bytes under a bare name stay refused after a migration until it is described") {
    Renumbering scene;
    const auto rows = scene.client.get_raw(scene.hero, {.components = {"Temper"}}).value();
    const auto bytes = rows.chunks.at(0).columns.at(0)[0];
    scene.migrate();
    for (int attempt = 0; attempt < 3; ++attempt) {
        for (const auto& column :
             {Column::all("Temper", bytes), Column::each("Temper", bytes, "mood")}) {
            CHECK(error_of(scene.client.set(scene.hero, column)).code == ErrorCode::schema_changed);
        }
        CHECK(scene.client.count({.with = {"Temper"}}).value() == 1);
    }
    CHECK(scene.angry() == 1);

    scene.client.describe("Temper").value();
    CHECK(scene.client.set(scene.hero, Column::all("Temper", std::vector{std::byte{0}})));
    CHECK(scene.angry() == 0);
}

TEST_CASE("old rows and bytes are taken again after a migration that keeps their layout") {
    Renumbering scene;
    const auto rows = scene.client.query<Temper>().value();
    auto sparse = temper({"Calm", "Angry", "Dead"});
    sparse.sparse = true;
    scene.world.client.migrate({sparse}).value();
    CHECK(error_of(scene.client.set<Temper>(rows)).code == ErrorCode::schema_changed);
    CHECK(scene.client.set<Temper>(rows));
    CHECK(scene.client.set(scene.hero, Column::all("Temper", std::vector{std::byte{1}})));
}

}  // namespace ecsd::test::stale_bytes_test
