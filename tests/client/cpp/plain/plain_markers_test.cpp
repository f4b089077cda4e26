#include <cstdint>
#include <string>
#include <vector>

#include <trails_generated.h>

#include "client/cpp/support/game_world.hpp"

// Outside any named namespace, a type means the component with its name as the short name.
struct Label {};
struct Quest {};
struct TrailList {};
struct ListCharacter {};

namespace ecsd::test::plain_markers_test {

struct Point {
    float x, y, z;
};

TEST_CASE("empty structs name text and collections and documents and templates") {
    TestWorld world(trails_components());
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(game::CreateQuestDirect(builder, "Rats", 4));
    const Entity hero = world.client
                            .spawn_from(type<ListCharacter>,
                                        {Column::text(type<Label>, "Ada"),
                                         Column::document(type<Quest>, builder.GetBufferSpan())})
                            .value();
    world.client.push(hero, type<TrailList>, Point{1, 2, 3}).value();

    const auto [label, trail, quest] =
        world.client.get<Text<Label>, Elements<TrailList, Point>, Document<Quest>>(hero).value();
    CHECK(label == "Ada");
    CHECK(trail.at(0).z == 3);
    CHECK(flatbuffers::GetRoot<game::Quest>(quest.data())->reward() == 4);
    CHECK(error_of(world.client.get<Elements<TrailList, double>>(hero)).code ==
          ErrorCode::layout_mismatch);
}

}  // namespace ecsd::test::plain_markers_test
