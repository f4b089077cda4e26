#include <string>
#include <vector>

#include "client/cpp/game.hpp"
#include "client/cpp/support/fake_server.hpp"
#include "types/description_codec.hpp"

namespace ecsd::test::migration_test {

using enum FieldType;

struct Pair {
    std::int32_t first;
    std::int32_t second;
};

Component revised(Component component, std::uint32_t revision) {
    component.id = ComponentId{10 * revision};
    component.revision = revision;
    return component;
}

/// The second revision has the size and the types of the first.
Component pair_component(std::uint32_t revision) {
    std::vector<Field> fields{{"first", int32}, {"second", int32}};
    if (revision > 1) {
        std::swap(fields[0], fields[1]);
    }
    return revised(value_component(detail::name_of<Pair>(), fields), revision);
}

void refuse_as_changed(Peer& peer) {
    const auto number = peer.read_number();
    peer.send_message([&](Builder& builder) {
        return wire::CreateReply(
            builder, number, 0, 0, false,
            wire::CreateErrorDirect(builder, wire::ErrorCode::SchemaChanged, "changed", 0));
    });
}

TEST_CASE("a type stays refused once its layout has been migrated") {
    const Component pairs = revised(
        {.name = "Pairs",
         .kind = ComponentKind::collection,
         .element = {.name = "all", .type = structure, .structure = pair_component(2).layout}},
        3);
    const FakeServer server([&](Peer& peer) {
        peer.welcome();
        peer.describe(pair_component(1));
        refuse_as_changed(peer);
        peer.describe(pair_component(2));
        peer.describe(pairs);
        peer.reply(peer.read_number(), counts({1}));
    });
    auto client = server.connect();
    const Entity hero{1, 1};
    CHECK(error_of(client.set(hero, Pair{})).message == "changed");
    for (const Error& error : {error_of(client.set(hero, Pair{})), error_of(client.query<Pair>()),
                               error_of(client.count({.with = {pair_component(1)}})),
                               error_of(client.push(hero, "Pairs", Pair{}))}) {
        CHECK(error.code == ErrorCode::schema_changed);
        CHECK_THAT(error.message, contains("has been migrated"));
    }
    CHECK(client.count({.with = {pair_component(2)}}).value() == 1);
}

TEST_CASE("a migration gives its plan and later commands use the new ids") {
    Component sparse = revised(pair_component(1), 2);
    sparse.sparse = true;
    std::string asked;
    std::uint32_t id_used = 0;
    const FakeServer server([&](Peer& peer) {
        peer.welcome();
        peer.describe(pair_component(1));
        peer.reply(peer.read_number(), counts({1}));

        const Frame request = peer.read();
        const auto& migrate =
            *request.message().body_as_Request()->commands()->Get(0)->action_as_Migrate();
        asked =
            std::string(migrate.undefine()->data()->begin(), migrate.undefine()->data()->end()) +
            (migrate.allow_loss() ? " lossy" : "") + (migrate.dry_run() ? " dry" : "");
        peer.reply(request.message().body_as_Request()->number(),
                   [&](Builder& builder) -> ResultTables {
                       const wire::Handle first_lossy{4, 1};
                       const std::vector changes{wire::CreateSchemaChangeDirect(
                           builder, "Old", "drop it", 3, 2, &first_lossy, "all")};
                       const auto plan = wire::CreatePlanDirect(builder, &changes).Union();
                       const std::vector tables{encode_description(builder, sparse)};
                       return {wire::CreateResultPart(builder, 0, 1, wire::Output::Plan, plan),
                               wire::CreateResultPart(builder, 0, 1, wire::Output::Plan, plan),
                               wire::CreateResultPart(
                                   builder, 0, 0, wire::Output::Descriptions,
                                   wire::CreateDescriptionsDirect(builder, &tables).Union())};
                   });

        const Frame next = peer.read();
        const auto& set = *next.message().body_as_Request()->commands()->Get(0)->action_as_Set();
        id_used = set.columns()->Get(0)->component()->id();
        peer.reply(next.message().body_as_Request()->number(), counts({1}));
    });
    auto client = server.connect();
    client.set(Entity{1, 1}, Pair{}).value();
    const auto migrated =
        client.migrate({sparse}, {.undefine = {"Old"}, .allow_loss = true}).value();
    CHECK(migrated.count == 2);
    REQUIRE(migrated.plan.size() == 2);
    const auto& change = migrated.plan[1];
    CHECK(change.component + change.text + change.loss == "Olddrop itall");
    CHECK((change.entities == 3 && change.lossy_entities == 2 &&
           change.first_lossy_entity == Entity{4, 1}));
    CHECK(migrated.components.at(0).revision == 2);

    client.set(Entity{1, 1}, Pair{}).value();
    server.join();
    CHECK(asked == "Old lossy");
    CHECK(id_used == 20);
}

}  // namespace ecsd::test::migration_test
