#include "server/watch/watcher.hpp"

namespace ecsd::test::updates_test {

using namespace std::chrono_literals;
using namespace watching;
using model::bytes_of;
using model::Filter;
using model::Handles;
using model::Values;
using enum Scene::Sample;

TEST_CASE("a watch gives its matches and then only what changes") {
    Scene scene;
    const auto entities = scene.spawn(3, 5);
    Watcher watcher(scene);
    const Watch watch{.target = Filter{.condition = "Hp.now < 10"}, .selection = {{hp}, {heat}}};
    CHECK(watcher.run({watch}).count == 1);
    const auto first = watcher.update();
    CHECK(first.summary() == "reset; Entered 0v1 1v1 2v1");
    CHECK(first.descriptions.size() == 2);

    scene.write({set(entities[0], heat, 40), set(entities[1], hp, 10), despawn(entities[2])});
    scene.spawn(1, 9);
    const auto second = watcher.update();
    CHECK(second.summary() == "Despawned 2v1; Unmatched 1v1; Entered 2v3; Changed 0v1");
    CHECK(second.sequence == scene.sequence());
    CHECK(second.descriptions.empty());
    CHECK(second.parts.at(0).columns.empty());
    CHECK(second.parts.at(3).columns == std::set<std::uint32_t>{heat});
    CHECK(watcher.mirrors[1].rows == watcher.query(watch));

    // Not selected, not matching, and gone again.
    scene.write({model::Set{Filter{}, {{foe}}}, set(entities[1], hp, 11)});
    scene.write({despawn(scene.spawn(1).at(0))});
    CHECK(watcher.catch_up().empty());

    scene.write({model::Remove{Filter{}, {heat}}});
    CHECK(watcher.update().summary() == "Changed 0v1");
    CHECK(watcher.mirrors[1].rows == watcher.query(watch));
}

TEST_CASE("arithmetic changes what it writes and not what it reads") {
    Scene scene;
    const auto entities = scene.spawn(3, 5);
    scene.write({set(Handles{entities[0], entities[1]}, heat, 2), set(entities[1], hp, 9)});
    Watcher watcher(scene);
    const Watch watch{.target = Filter{.condition = "Hp.now < 10"}, .selection = {{hp}, {heat}}};
    watcher.run({watch});
    watcher.update();

    scene.write({model::Update{Filter{}, "Hp.now += Heat.degrees"}});
    const auto update = watcher.update();
    CHECK(update.summary() == "Unmatched 1v1; Changed 0v1");
    CHECK(update.parts.at(1).columns == std::set<std::uint32_t>{hp});
    CHECK(watcher.mirrors[1].rows == watcher.query(watch));
}

TEST_CASE("a long list is followed and its neighbours are not") {
    Scene scene;
    auto entities = scene.spawn(2100);
    std::erase_if(entities, [](Entity entity) { return entity.slot % 2 == 1; });
    Watcher watcher(scene);
    watcher.run({Watch{.target = entities, .selection = {{hp}}}});
    CHECK(watcher.update().parts.at(0).rows.size() == 1050);

    scene.write({set(Handles{{2, 1}, {3, 1}, {2098, 1}, {2099, 1}}, hp, 1), despawn({1024, 1})});
    scene.spawn(1);
    CHECK(watcher.update().summary() == "Despawned 1024v1; Changed 2v1 2098v1");
}

TEST_CASE("last values are those that a removal observer sees") {
    Scene scene;
    const auto entities = scene.spawn(4, 5);
    scene.write({model::Rename{entities, {"a", "b", "c", "d"}},
                 model::Set{entities, {model::uniform(orders, bytes_of(1, 2, 3))}},
                 model::Set{entities, {model::uniform(label, model::utf8("old"))}}});
    Watcher watcher(scene);
    watcher.run({Watch{.target = Filter{.none_of = {foe}},
                       .selection = {{hp}, {label, orders}, false, true, false, {{orders, -2}}},
                       .last_values = true}});
    watcher.update();
    const auto departed = [&](const std::string& summary) {
        const auto update = watcher.update();
        CHECK(update.summary() == summary);
        return update.parts.at(0).rows.at(0);
    };
    const auto values = [](std::int32_t hit_points, const model::Bytes& newest) {
        return Values{{hp, bytes_of(hit_points)}, {label, model::utf8("old")}, {orders, newest}};
    };

    const Handles first{entities[0]};
    scene.write({set(first, hp, 0), model::Push{first, model::uniform(orders, bytes_of(4))},
                 model::Rename{first, {"late"}}, model::Despawn{first}});
    CHECK(departed("Despawned 0v1") == model::Row{.entity = entities[0],
                                                  .name = "late",
                                                  .values = values(0, bytes_of(3, 4)),
                                                  .sizes = {{orders, 4}}});

    const Handles second{entities[1]};
    scene.write({set(second, hp, 6), model::Remove{second, {hp, label}}});
    scene.write({set(second, hp, 7), model::Remove{second, {hp}}});
    scene.writer.refusal({set(second, hp, 8), model::Remove{second, {hp}}, despawn({})});
    const auto stripped = departed("Unmatched 1v1");
    CHECK(stripped.values == values(7, bytes_of(2, 3)));
    CHECK(stripped.name == "b");

    scene.write({model::Set{Handles{entities[2]}, {{foe}}}});
    scene.write({set(entities[2], hp, 9)});
    CHECK(departed("Unmatched 2v1").values == values(9, bytes_of(2, 3)));

    scene.write({model::SetTtl{Handles{entities[3]}, {1000}}});
    scene.history.time += 1ms;
    REQUIRE(scene.store.expire());
    CHECK(departed("Expired 3v1").values == values(5, bytes_of(2, 3)));
}

TEST_CASE("changes merge until the interval has passed and the window is open") {
    Scene scene;
    const auto entity = scene.spawn(1).at(0);
    Watcher capped(scene);
    capped.run({Watch{.selection = {{hp}}, .interval_us = 100'000}});
    Watcher windowed(scene);
    windowed.run({Watch{.selection = {{hp}}, .window = 2}});

    std::size_t capped_updates = 0;
    std::size_t windowed_updates = 0;
    for (int i = 1; i <= 35; ++i) {
        scene.write({set(entity, hp, i)});
        scene.time += 10ms;
        capped_updates += capped.catch_up().size();
        windowed_updates += windowed.catch_up().size();
    }
    CHECK(capped_updates == 4);
    CHECK(windowed_updates == 2);
    CHECK(scene.service.watches.next_due() == scene.time + 50ms);

    scene.time += 50ms;
    windowed.send(encode_taken(7, 1));
    CHECK(windowed.catch_up().empty());
    windowed.send(encode_taken(1, 1));
    for (Watcher* watcher : {&capped, &windowed}) {
        CHECK(watcher->update().parts.at(0).rows.at(0).values.at(hp) == bytes_of(35));
    }
    CHECK(!scene.service.watches.next_due());

    // More than was sent earns nothing.
    windowed.send(encode_taken(1, 100));
    for (int i = 0; i < 3; ++i) {
        scene.write({set(entity, hp, i)});
        CHECK(windowed.catch_up().size() == (i < 2 ? 1 : 0));
    }
}

TEST_CASE("one connection carries many watches beside its requests and can cancel each") {
    Scene scene;
    const auto entities = scene.spawn(20);
    Watcher watcher(scene);
    Request watches;
    for (const Entity entity : entities) {
        watches.emplace_back(Watch{entity.slot, Handles{entity}, {{hp}}});
    }
    watcher.run(watches);
    CHECK(watcher.catch_up().size() == 20);

    watcher.run({set(entities[3], hp, 1)});
    CHECK(watcher.update().id == 3);

    CHECK(watcher.run({Unwatch{4}, set(entities, hp, 2), Unwatch{5}}).count == 1);
    CHECK(watcher.run({Unwatch{4}}).count == 0);
    CHECK(watcher.catch_up().size() == 18);
    CHECK(watcher.mirrors[4].rows.at(entities[4]).values.at(hp) == bytes_of(0));
    CHECK(watcher.mirrors[6].rows.at(entities[6]).values.at(hp) == bytes_of(2));

    watcher.run({Unwatch{6}, Watch{6, Handles{entities[0]}}, Watch{30}, Unwatch{30}});
    CHECK(watcher.update().summary() == "reset; Entered 0v1");
    CHECK(scene.service.watches.size() == 18);
}

TEST_CASE("a refused request starts no watch and ends none and shows nothing") {
    Scene scene;
    const auto entity = scene.spawn(1).at(0);
    Watcher watcher(scene);
    watcher.run({Watch{.selection = {.others = true}}});
    watcher.update();

    const std::vector<std::pair<Watch, ErrorCode>> bad_watches{
        {{.id = 2}, ErrorCode::invalid_argument},
        {{3, Handles{{0, 3}}}, ErrorCode::unissued_handle},
        {{3, model::Names{"nobody"}}, ErrorCode::unknown_name},
        {{3, Filter{.condition = "Hp.now <"}}, ErrorCode::invalid_expression},
        {{3, Filter{.condition = "Hp.now < @ttl"}}, ErrorCode::invalid_expression},
        {{3, Filter{.condition = "0v1->@ttl > 1"}}, ErrorCode::invalid_expression},
        {{3, Filter{}, {{99}}}, ErrorCode::unknown_component},
        {{.id = 3, .interval_us = 86'400'000'001}, ErrorCode::limit_exceeded},
    };
    for (const auto& [bad, code] : bad_watches) {
        const auto error =
            watcher.refusal({Watch{2}, Unwatch{1}, model::Spawn{1}, despawn(entity), bad});
        CHECK(error.code == code);
        CHECK(error.command == 4U);
        CHECK(scene.service.watches.size() == 1);
    }
    CHECK(watcher.catch_up().empty());

    scene.write({set(entity, hp, 1)});
    CHECK(watcher.update().summary() == "Changed 0v1");
}

TEST_CASE_METHOD(Scene, "a condition that reads through a handle follows the other entity") {
    const auto all = spawn(3, 5);
    write({set(all[1], hp, 1)});
    Watcher watcher(*this);
    watcher.run({Watch{.target = Filter{.condition = "Hp.now < $boss->Hp.now",
                                        .parameters = {{"boss", all[0]}}}}});
    CHECK(watcher.update().summary() == "reset; Entered 1v1");
    write({set(all[0], hp, 9)});
    CHECK(watcher.update().summary() == "Entered 2v1");
    write({despawn(all[0])});
    CHECK(watcher.update().summary() == "Unmatched 1v1 2v1");
}

}  // namespace ecsd::test::updates_test
