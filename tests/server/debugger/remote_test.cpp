#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "server/debugger/desk.hpp"
#include "support/catch.hpp"

namespace ecsd::test::remote_test {

using events::Kind;

/// Leaves every kind of event that the two programs print.
void play_everything(Desk& desk) {
    desk.folder.write("new.fbs", R"(include "ecsd.fbs"; namespace game;
        struct Life (was: "Health") { hp: int; max: int; shield: short; })");
    desk.out(R"(ecsctl define game.fbs trails.fbs
                ecsctl import village.jsonl
                ecsctl mark calm
                ecsctl --note $'a\e[31m"note' set hero Health.hp=5 Label=é Inventory='[1,2,3]'
                ecsctl push --keep 4 hero Inventory 7 9
                ecsctl insert hero Inventory --index 1 5
                ecsctl set hero 'Inventory[0]=8' Inventory-=7
                ecsctl pop hero Inventory; ecsctl clear hero Inventory
                ecsctl update --where 'Health.hp > $n' --param n=1 'Health.max += 1'
                ecsctl update hero 'Position.x += 1'
                ecsctl spawn --count 20 --ttl 1h --template ListCharacter
                ecsctl ttl hero 1h; ecsctl rename hero Éowyn; ecsctl remove Éowyn Selected
                ecsctl despawn 'raider chief'; ecsctl snapshot)");
    desk.restart();
    REQUIRE(
        desk.run("ecsctl define --migrate new.fbs; ecsctl undefine --allow-loss Enemy").status ==
        0);
    desk.out("ecsctl unmark calm; ecsctl mark --keep late");
}

TEST_CASE("ecsctl prints what ecsd does on the directory, byte for byte") {
    Desk desk;
    play_everything(desk);
    for (const std::string search :
         {"journal", "journal --entity hero", "journal --component Life --since 3",
          "journal --client nobody", "history hero", "history 0v1 Health.hp",
          "history 0v1 --tail 3", "history 0v1 Life --every 20ms",
          "history 'raider chief' --limit 2", "diff 2 late", "diff late 0",
          "find --where 'Health.hp < $n' --param n=6", "find --with Player --since 4",
          "find --where 'Health.hp < -1'", "history nobody", "history hero Mana", "diff 1 999"}) {
        CAPTURE(search);
        const auto space = std::min(search.find(' '), search.size());
        const auto local =
            fmt::format("ecsd {} world{}", search.substr(0, space), search.substr(space));
        const auto expected = desk.run(local + " --json");
        auto remote = desk.run("ecsctl " + search + " --json");
        if (remote.err.starts_with("ecsctl: ")) {
            remote.err.replace(0, 6, "ecsd");
        }
        CHECK(remote.out == expected.out);
        CHECK(remote.err == expected.err);
        CHECK(remote.status == expected.status);
        CHECK(!(expected.out + expected.err).empty());
        CHECK(desk.screen("ecsctl " + search + " 2> /dev/null") ==
              desk.screen(local + " 2> /dev/null"));
    }
}

TEST_CASE("a pruned moment has the same exit status in both programs") {
    const Desk desk({"--retain-age", "0s"});
    desk.out(R"(for i in 1 2 3 4; do ecsctl spawn; ecsctl snapshot; done
                while [ $(ls world | grep -c ^snapshot-) -gt 2 ]; do sleep 0.05; done)");
    const auto refused = desk.run("ecsctl diff 1 4 --json");
    CHECK(member(refused.err, "error") == "history_lost");
    CHECK(refused.status == desk.run("ecsd diff world 1 4").status);
}

TEST_CASE("a program gets typed events, which outlive their stream and its client") {
    const Desk desk;
    desk.out(R"(ecsctl define game.fbs trails.fbs
                ecsctl spawn --name hero Health='{"hp":9,"max":10}'
                ecsctl --as poison --note tick=1 set hero Health.hp=4
                ecsctl push hero Inventory 3 7)");
    const auto all_of = [](Result<EventStream> stream) {
        std::vector<events::Event> all;
        for (auto& event : stream.value()) {
            all.push_back(std::move(event));
        }
        return all;
    };
    const auto history = all_of(desk.connect("reader").history("hero", {.since = "3"}));
    REQUIRE(history.size() == 3);
    CHECK(history[0].kind == Kind::set);
    CHECK(history[0].heading->origin->client == "poison");
    CHECK(history[0].heading->origin->note == "tick=1");
    CHECK(events::as<Health>(history[0].change()->before[0]).value() == Health{9, 10});
    CHECK(events::as<Health>(history[0].change()->after[0]).value() == Health{4, 10});
    CHECK(history[1].heading == history[2].heading);
    const auto& added = history[2].change()->after[0];
    CHECK(events::elements_as<std::uint32_t>(added).value() == std::vector<std::uint32_t>{3, 7});
    CHECK(events::as<Health>(added).error().code == ErrorCode::layout_mismatch);

    const auto client = desk.connect("reader");
    const auto journal = all_of(client.journal({.client = "poison"}));
    REQUIRE(journal.size() == 1);
    const auto hp = journal[0].command()->values[0][0];
    CHECK(hp.field->name == "hp");
    CHECK(events::as<int>(hp).value() == 4);
    CHECK(events::as<float>(hp).error().code == ErrorCode::layout_mismatch);

    CHECK(all_of(client.diff("2", "3")).at(0).heading == nullptr);
    const auto found = all_of(client.find({.where = "Health.hp < $n", .params = {{"n", 5}}}));
    CHECK(found.at(0).heading->sequence == Sequence{3});
    CHECK(all_of(client.find({.with = {type<Health>}})).at(0).heading->sequence == Sequence{2});
    CHECK(client.history("hero", {.limit = 0}).error().code == ErrorCode::invalid_argument);

    auto unknown = client.history("nobody").value();
    CHECK(unknown.next().error().code == ErrorCode::unknown_name);
    CHECK_THROWS_AS(unknown.begin(), Exception);
    CHECK(!unknown.is_done());
    CHECK(client.find({}).error().code == ErrorCode::invalid_argument);
}

TEST_CASE("a restoration has the handle of a revived entity, unless it is a dry run") {
    const Desk desk;
    auto client = desk.connect("support");
    client.despawn(client.spawn({}, "hero").value()).value();
    CHECK(!client.restore("hero", "1", {.dry_run = true}).value().handle());
    const Entity revived = client.restore("hero", "1").value().handle();
    CHECK(client.get<Name>(revived).value() == "hero");
}

TEST_CASE("an event may be larger than a frame") {
    const Desk desk({"--max-frame-bytes", "256KiB"});
    desk.out("ecsctl define trails.fbs; ecsctl spawn --name hoard");
    auto client = desk.connect("hoarder");
    const std::vector<std::uint32_t> items(40'000, 7);
    for (int push = 0; push < 5; ++push) {
        client.push("hoard", "Inventory", items).value();
    }
    client.despawn("hoard").value();
    const auto despawn = client.history("hoard", {.tail = 1}).value().next().value();
    CHECK(despawn->change()->before.at(0).bytes.size() == 800'000);
}

}  // namespace ecsd::test::remote_test
