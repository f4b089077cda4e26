// How a round shares its work among watches, and its time with requests.

#include <list>
#include <set>
#include <string>
#include <utility>

#include <asio/post.hpp>

#include "net/sockets/update_pacer.hpp"
#include "server/watch/watcher.hpp"

namespace ecsd::test::rounds_test {

using namespace std::chrono_literals;
using namespace watching;
using model::Filter;
using model::Handles;
using enum Scene::Sample;

Frame stats_of(Scene& scene) {
    const auto request = encode_request({Stats{}});
    return std::move(scene.writer.exchange({&request, 1}).at(0));
}

const wire::Statistics& statistics_in(const Frame& reply) {
    return *reply.message().body_as_Reply()->results()->Get(0)->output_as_Statistics();
}

/// Clients that watch the same thing, each under its own id.
struct Gallery : Scene {
    explicit Gallery(Watch command) : watch(std::move(command)) {
        for (std::uint32_t id = 0; id < 4; ++id) {
            watch.id = id;
            watchers.emplace_back(*this).run({watch});
            take(watchers.back());
        }
    }

    std::string take(Watcher& watcher) {
        const auto update = watcher.update();
        REQUIRE(watcher.mirrors.size() == 1);
        CHECK(watcher.mirrors.at(update.id).rows == writer.query(watch));
        watcher.send(encode_taken(update.id, 1));
        return update.summary();
    }

    /// Gives how many of the round's updates were copies.
    std::uint64_t shared_after(const Request& request) {
        const auto before = service.watches.counters().shared_updates;
        write(request);
        run();
        return service.watches.counters().shared_updates - before;
    }

    Handles entities = spawn(4);
    Watch watch;
    std::list<Watcher> watchers;
};

TEST_CASE("watchers of one query share an update, and a slow one merges and then shares again") {
    Gallery scene({.target = Filter{.condition = "Hp.now < 10"},
                   .selection = {{hp}},
                   .last_values = true,
                   .window = 1});
    Watcher& slow = scene.watchers.front();
    const auto all_take = [&](const std::string& summary, const Watcher* except = nullptr) {
        for (Watcher& watcher : scene.watchers) {
            CHECK((&watcher == except || scene.take(watcher) == summary));
        }
    };
    CHECK(scene.shared_after({set(scene.entities[0], hp, 1)}) == 3);
    all_take("Changed 0v1", &slow);
    CHECK(scene.shared_after({despawn(scene.entities[1]), set(scene.entities[2], hp, 10)}) == 2);
    all_take("Despawned 1v1; Unmatched 2v1", &slow);

    // It is in the same round as the others, but has seen less.
    CHECK(slow.update().summary() == "Changed 0v1");
    slow.send(encode_taken(0, 1));
    CHECK(scene.shared_after({set(scene.entities[2], hp, 2)}) == 2);
    all_take("Entered 2v1", &slow);
    CHECK(scene.take(slow) == "Despawned 1v1; Changed 2v1");

    CHECK(scene.shared_after({set(scene.entities[3], hp, 10)}) == 3);
    all_take("Unmatched 3v1");
    CHECK(scene.shared_after({set(scene.entities[3], hp, 0)}) == 3);
    all_take("Entered 3v1");
    // Each has taken in what it shared, and so can go on by itself.
    scene.shared_after({set(scene.entities[3], hp, 10)});
    all_take("Unmatched 3v1");
    Watcher& last = scene.watchers.back();
    last.run({Rewatch{scene.watch}});
    CHECK(scene.take(last).empty());
    CHECK(statistics_in(stats_of(scene)).shared_watch_updates() == 16);
}

TEST_CASE("an update of several frames is shared whole") {
    Gallery scene({.selection = {{label}}});
    const model::Spawn spawn{40, {model::uniform(label, model::Bytes(10'000, 'x'))}};
    CHECK(scene.shared_after({spawn}) == 3);
    const auto update = scene.watchers.back().update();
    CHECK((update.frames > 1 && update.id == 3));
    CHECK(scene.watchers.back().mirrors[3].rows == scene.writer.query(scene.watch));
}

TEST_CASE("a watch that has seen the same moment with other parameters shares nothing") {
    const auto below = [](int most) {
        return Filter{.condition = "Hp.now < $most", .parameters = {{"most", most}}};
    };
    Gallery scene({.target = below(10), .selection = {{hp}}});
    Watcher late(scene);
    late.run({Watch{.target = below(0), .selection = {{hp}}}});
    late.update();
    scene.write({set(scene.entities[0], hp, 1)});
    late.run({Rewatch{{.target = below(10)}}});
    CHECK(scene.take(late) == "Entered 0v1 1v1 2v1 3v1");
    CHECK(scene.service.watches.counters().shared_updates == 3);
    CHECK(scene.shared_after({set(scene.entities[0], hp, 2)}) == 4);
}

TEST_CASE("a write between two watchers of one query ends their sharing") {
    Gallery scene({.selection = {{hp}}});
    scene.write({set(scene.entities[0], hp, 1)});
    scene.service.watches.begin_round(scene.time);
    // So slow that even one topic must pause.
    scene.tick = 1s;
    REQUIRE(net::go_on_with_round(scene.service, {}));
    scene.tick = {};
    scene.write({set(scene.entities[1], hp, 1)});
    while (net::go_on_with_round(scene.service, {})) {
    }
    std::multiset<std::string> summaries;
    for (Watcher& watcher : scene.watchers) {
        summaries.insert(watcher.next_update().value().summary());
    }
    CHECK(summaries.count("Changed 0v1") == 1);
    CHECK(summaries.count("Changed 0v1 1v1") == 3);
}

/// A watch for each entity, all of which have changed. Each reading of the clock takes time.
struct Busy : Scene {
    Busy() {
        Request watches;
        for (const Entity entity : spawn(count)) {
            watches.emplace_back(Watch{entity.slot, Handles{entity}, {{hp}}});
        }
        watcher.run(watches);
        watcher.catch_up();
        write({set(Filter{}, hp, 1)});
        tick = 50us;
    }

    /// Gives how many updates have been made since the last call.
    std::size_t read() {
        const auto before = told.size();
        while (const auto update = watcher.next_update()) {
            told.insert(update->id);
        }
        return told.size() - before;
    }

    static constexpr std::uint32_t count = 40;
    Watcher watcher{*this};
    std::multiset<std::uint32_t> told;
};

TEST_CASE("a round yields, and gives each watch one update however often it changes") {
    Busy scene;
    scene.service.watches.begin_round(scene.time);
    int slices = 1;
    for (; net::go_on_with_round(scene.service, 200us); ++slices) {
        REQUIRE(scene.read() <= 4);
        REQUIRE(scene.told.size() <= Busy::count);
        scene.write({set(Filter{}, hp, 1 + slices)});
    }
    scene.read();
    CHECK(slices >= 10);
    for (std::uint32_t id = 0; id < Busy::count; ++id) {
        CHECK(scene.told.count(id) == 1);
    }
    scene.run();
    CHECK(scene.read() == Busy::count);
}

TEST_CASE("a watch can end, or lose its connection, while it waits in a round") {
    Busy scene;
    scene.service.watches.begin_round(scene.time);
    REQUIRE(net::go_on_with_round(scene.service, {}));
    REQUIRE(scene.read() == 1);
    const std::uint32_t waiting = scene.told.contains(5) ? 6 : 5;
    scene.watcher.run({Unwatch{waiting}});
    const bool stays = GENERATE(true, false);
    if (!stays) {
        scene.watcher.connect();
    }
    while (net::go_on_with_round(scene.service, {})) {
    }
    CHECK(scene.read() == (stays ? Busy::count - 2 : 0));
    CHECK(!scene.told.contains(waiting));
}

TEST_CASE("the pacer lets other work run between slices, and the statistics show the round") {
    Busy scene;
    asio::io_context io;
    net::UpdatePacer pacer(io, scene.service);
    std::size_t told_before_other_work = 0;
    asio::post(io, [&] { told_before_other_work = scene.read(); });
    const auto start = scene.time;
    pacer.pace();
    io.run();
    const auto elapsed = scene.time - start;
    scene.read();
    CHECK(told_before_other_work > 0);
    CHECK(told_before_other_work < Busy::count / 2);
    CHECK(scene.told.size() == Busy::count);

    const auto reply = stats_of(scene);
    const auto& statistics = statistics_in(reply);
    CHECK(statistics.watch_updates() == std::uint64_t{2} * Busy::count);
    CHECK(statistics.shared_watch_updates() == 0);
    const std::chrono::nanoseconds longest{statistics.watch_rounds()->max_ns()};
    CHECK((longest >= Busy::count * 50us && longest <= elapsed));
}

}  // namespace ecsd::test::rounds_test
