#include <memory>

#include "journal/journal.hpp"
#include "replay/served_past.hpp"
#include "server/watch/watcher.hpp"
#include "support/fake_disk/fake_disk.hpp"
#include "support/fake_disk/manual_scheduler.hpp"

namespace ecsd::test::history_test {

using namespace std::chrono_literals;
using namespace watching;
using model::Filter;
using enum Scene::Sample;

/// A server with a real journal.
struct Journaled : Server {
    explicit Journaled(FakeDisk& disk)
        : journal(journal::Journal::open(
                      {disk, scheduler, log, [](const Error& error) { FAIL(error.message); },
                       [] { return WallTime{}; }, [this] { return time; }, [] { return Id{1, 1}; }},
                      {.reserve_bytes = 4 * kibibyte, .spare_bytes = 0}, store)
                      .value()) {}

    void sync() {
        journal->flush();
        scheduler.drain();
    }

    void write(const Request& request) {
        writer.send(encode_request(request));
        sync();
        REQUIRE(!model::decode(writer.exchange({})).error);
    }

    ManualScheduler scheduler;
    std::unique_ptr<journal::Journal> journal;
    Watcher writer{*this};
};

model::Spawn spawn_with(model::Ref component) {
    return {1, {model::uniform(component, model::bytes_of(0))}};
}

TEST_CASE("an update is held until its change is durable") {
    FakeDisk disk;
    Journaled server(disk);
    server.write({model::Define{scene_components()}});
    Watcher watcher(server);
    watcher.run({Watch{}});
    watcher.update();

    server.writer.send(encode_request({model::Spawn{1}}));
    server.journal->flush();
    CHECK(watcher.catch_up().empty());
    CHECK(watcher.session().outbox().has_held());
    server.sync();
    CHECK(watcher.update().summary() == "Entered 0v1");
}

/// Hp is defined at sequence 1, and the others at 3. There is a snapshot of 5.
void record(FakeDisk& disk) {
    Journaled server(disk);
    const auto components = scene_components();
    server.write({model::Define{{components.front()}}});
    server.write({spawn_with(hp)});
    server.write({model::Define{components}});
    server.write({spawn_with(heat), set(Filter{}, hp, 1)});
    server.write({set(Entity{0, 1}, heat, 5), model::SetTtl{model::Handles{{1, 1}}, {1000}}});
    server.write({Snapshot{}});
    server.time += 1s;
    REQUIRE(server.store.expire());
    server.write({despawn({0, 1})});
    server.journal->close().value();
}

TEST_CASE("a watch on a replay server follows each seek and step") {
    FakeDisk disk;
    record(disk);
    const replay::Recording recording(journal::Archive::open(disk).value(),
                                      [](std::string_view warning) { FAIL(warning); });
    Server server;
    replay::Player player(recording, server.store);
    player.seek(Sequence{4}).value();
    replay::ServedPast past(player, {});
    server.store.attach(past.history());

    Watcher driver(server);
    Watcher needing(server);
    needing.run({Watch{.target = Filter{.condition = "Heat.degrees >= 0"}, .selection = {{heat}}}});
    Watcher showing(server);
    showing.run({Watch{.selection = {{}, {hp, heat}}}});
    CHECK(needing.update().summary() == "reset; Entered 1v1");
    CHECK(showing.update().summary() == "reset; Entered 0v1 1v1");

    struct Move {
        Command command;
        std::uint64_t sequence;
        std::string needed;
        std::string shown;
    };
    const std::vector<Move> moves{
        {Step{1}, 5, "Entered 0v1", "Changed 0v1"},
        {Seek{7}, 7, "Despawned 0v1; Expired 1v1", "Despawned 0v1; Expired 1v1"},
        {Step{-1}, 6, "reset; Entered 0v1", "reset; Entered 0v1"},
        {Seek{0}, 0, "reset", "reset"},
        {Seek{2}, 2, "reset", "reset; Entered 0v1"},
        {Step{2}, 4, "reset; Entered 1v1", "reset; Entered 0v1 1v1"},
        {Step{2}, 6, "Expired 1v1; Entered 0v1", "Expired 1v1; Changed 0v1"},
    };
    for (const auto& [command, sequence, needed, shown] : moves) {
        CAPTURE(sequence);
        driver.run({command});
        CHECK(needing.update().summary() == needed);
        CHECK(showing.update().summary() == shown);
        CHECK(showing.mirrors[1].sequence == sequence);
    }
    CHECK(showing.mirrors[1].rows == showing.query({.selection = {{}, {hp, heat}}}));
}

}  // namespace ecsd::test::history_test
