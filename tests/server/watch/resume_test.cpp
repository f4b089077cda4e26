#include "server/watch/watcher.hpp"

namespace ecsd::test::resume_test {

using namespace std::chrono_literals;
using namespace watching;
using model::Filter;
using model::Handles;
using watch::Keeping;
using enum Scene::Sample;

/// A watcher that has seen two entities, and has then lost its connection.
struct Parted : Scene {
    explicit Parted(Watch command = {.selection = {{hp}}}) : watch(std::move(command)) {
        write({model::Rename{entities, {"hero", "squire"}}});
        watcher.run({watch});
        watcher.update();
        watcher.disconnect();
    }

    /// The first update, after which the mirror must be right.
    std::string resume(const Watch& command) {
        watcher.connect();
        watcher.run({command});
        const auto update = watcher.update();
        CHECK(watcher.mirrors[command.id].rows == watcher.query(command));
        return update.summary();
    }
    std::string resume() { return resume(watcher.resumed(watch)); }

    Handles entities = spawn(2);
    Watch watch;
    Watcher watcher{*this};
};

TEST_CASE("a resume brings what was missed or else an explicit reset") {
    Parted scene;
    scene.write({set(scene.entities[1], hp, 1)});
    auto command = scene.watcher.resumed(scene.watch);
    std::string expected = "reset; Entered 0v1 1v1";

    SECTION("at the end of the keeping time") {
        scene.service.watches.upkeep(scene.time + Keeping::time - 1ns);
        expected = "Changed 1v1";
    }
    SECTION("after it") {
        scene.service.watches.upkeep(scene.time + Keeping::time);
        CHECK(scene.service.watches.memory_bytes() == 0);
    }
    SECTION("from another history") {
        command.resume->epoch = 99;
    }
    SECTION("from the future") {
        command.resume->sequence = Sequence{scene.sequence() + 1};
    }
    SECTION("from a moment at which it had no update") {
        command.resume->sequence = Sequence{1};
    }
    SECTION("with another selection") {
        command.selection.names = true;
    }
    SECTION("with another target") {
        command.target = Filter{.none_of = {foe}};
    }
    SECTION("from before a restart") {
        scene.writer.disconnect();
        scene.restart();
    }
    SECTION("however many watches other clients leave behind") {
        Request others;
        for (std::uint32_t id = 0; id < max_watches_per_connection; ++id) {
            others.emplace_back(Watch{id, Handles{}});
        }
        for (std::size_t left = 0; left <= Keeping::max_watches; left += others.size()) {
            Watcher(scene).run(others);
        }
        CHECK(scene.service.watches.size() == Keeping::max_watches);
        expected = "Changed 1v1";
    }
    SECTION("after another client has resumed from the same place") {
        Watcher other(scene);
        other.mirrors = scene.watcher.mirrors;
        other.run({command});
        CHECK(other.update().summary() == "Changed 1v1");
        expected = "Changed 1v1";
    }
    SECTION("after its own client has left too many others") {
        Request others;
        for (std::uint32_t id = 0; id < Keeping::max_for_client; ++id) {
            others.emplace_back(Watch{id, Handles{}});
        }
        scene.watcher.connect();
        scene.watcher.run(others);
    }
    CHECK(scene.resume(command) == expected);
}

TEST_CASE("read-only clients cannot use up the room in which a writer's watch is kept") {
    Scene scene;
    const auto entity = scene.spawn(1).at(0);
    REQUIRE(scene.service.tokens.add("full", access::all_rights("main")));
    REQUIRE(scene.service.tokens.add("read", access::read_only_rights()));
    Request many;
    for (std::uint32_t id = 0; id < max_watches_per_connection; ++id) {
        many.emplace_back(Watch{id, Handles{}});
    }
    for (std::size_t left = 0; left < Keeping::max_watches; left += many.size()) {
        Watcher(scene, "read").run(many);
    }
    const std::string token = GENERATE("full", "read");
    Watcher watcher(scene, token.c_str());
    const Watch watch{.selection = {{hp}}};
    watcher.run({watch});
    watcher.update();
    watcher.connect();
    scene.service.watches.upkeep(scene.time);
    scene.write({set(entity, hp, 1)});
    watcher.run({watcher.resumed(watch)});
    CHECK(watcher.update().reset == (token == "read"));
}

TEST_CASE("a resume needs no reset across a restart if nothing has changed") {
    Parted scene;
    scene.writer.disconnect();
    scene.restart();
    auto stranger = scene.watcher.resumed(scene.watch);
    stranger.resume->epoch = 99;
    CHECK(scene.resume().empty());

    scene.watcher.run({despawn(scene.entities[0])});
    CHECK(scene.watcher.update().summary() == "Despawned 0v1");

    stranger.resume->sequence = scene.store.sequence();
    CHECK(scene.resume(stranger) == "reset; Entered 1v1");
}

TEST_CASE("a resume undoes the updates that were lost while it remembers them") {
    Parted scene;
    scene.resume();
    const bool is_too_much = GENERATE(false, true);
    const auto crowd = is_too_much ? watch::Membership::max_remembered_bytes / 40 : 10;
    const auto comers = scene.spawn(static_cast<std::uint32_t>(crowd));
    scene.run();
    scene.write({model::Despawn{comers}, despawn(scene.entities[0])});
    scene.run();
    scene.spawn(1);
    scene.run();
    CHECK(scene.resume() ==
          (is_too_much ? "reset; Entered 1v1 0v3" : "Despawned 0v1; Entered 0v3"));
}

TEST_CASE("clients with the same subject each resume their own watch") {
    Parted scene;
    Watcher other(scene);
    other.run({scene.watch});
    other.update();
    scene.watch.window = 1;
    scene.resume();
    scene.write({set(scene.entities[0], hp, 1)});
    other.update();
    other.disconnect();
    scene.write({set(scene.entities[1], hp, 1)});

    // The other's watch was kept first and fits both, but it is the only one that fits the other.
    scene.watcher.disconnect();
    scene.watcher.connect();
    scene.watcher.run({scene.watcher.resumed(scene.watch)});
    other.connect();
    other.run({other.resumed(scene.watch)});
    CHECK(scene.watcher.update().summary() == "Changed 0v1 1v1");
    CHECK(other.update().summary() == "Changed 1v1");
}

TEST_CASE("a resume by name resets if the name may have meant another entity") {
    Parted scene({.target = model::Names{"hero"}, .selection = {{hp}}});
    scene.write({set(scene.entities, hp, 1)});
    CHECK(scene.resume() == "Changed 0v1");

    // Both now have an update at the same moment.
    scene.write({model::Rename{scene.entities, {"squire", "hero"}}, set(scene.entities, hp, 2)});
    CHECK(scene.watcher.update().summary() == "Changed 0v1");
    Watcher(scene).run({scene.watch});
    CHECK(scene.resume() == "reset; Entered 1v1");
}

}  // namespace ecsd::test::resume_test
