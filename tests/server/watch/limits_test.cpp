#include <algorithm>
#include <new>

#include "server/watch/watcher.hpp"
#include "support/allocations.hpp"

namespace ecsd::test::limits_test {

using namespace std::chrono_literals;
using namespace watching;
using model::Filter;
using model::Handles;
using enum Scene::Sample;

model::Spawn labelled(std::uint32_t count, std::size_t label_bytes) {
    return {count, {model::uniform(label, model::Bytes(label_bytes, 'x'))}};
}

TEST_CASE("a watcher that never reads holds bounded memory and then catches up") {
    Scene scene;
    Watcher watcher(scene);
    const Watch watch{.selection = {.others = true}, .last_values = true};
    watcher.run({watch});
    const auto churn = [&](int rounds) {
        std::size_t most = 0;
        for (int round = 0; round < rounds; ++round) {
            scene.write({model::Despawn{Filter{.none_of = {foe}}}, labelled(20, 4000),
                         set(Filter{}, hp, round), model::Remove{Filter{}, {heat}}});
            scene.write({set(Filter{}, heat, round)});
            scene.service.watches.upkeep(scene.time += 1s);
            scene.run();
            most =
                std::max(most, scene.service.watches.memory_bytes() + scene.buffers.used_bytes());
        }
        return most;
    };
    scene.write({model::Spawn{5, {{foe}}}});
    const auto when_full = churn(30);
    REQUIRE(watcher.session().outbox().is_full());
    CHECK(when_full < 3 * mebibyte);
    CHECK(churn(200) <= when_full);

    const auto updates = watcher.catch_up();
    CHECK(updates.size() < 30);
    CHECK(!updates.back().reset);
    CHECK(watcher.mirrors[1].rows == watcher.query(watch));
}

TEST_CASE("changes are tracked only while a watch needs them") {
    Scene scene;
    const auto& watches = scene.service.watches;
    scene.spawn(10'000);
    Watcher watcher(scene);
    watcher.run({Watch{1, Filter{{foe}}}});
    const auto idle = watches.memory_bytes();
    scene.write({set(Filter{}, hp, 1)});
    CHECK(watches.memory_bytes() == idle);
    CHECK(!watches.next_due());

    const model::Selection everything{.others = true};
    watcher.run({Watch{2, Handles{}, GENERATE_COPY(model::Selection{{hp}}, everything)}});
    scene.write({set(Filter{}, hp, 2)});
    CHECK(watches.memory_bytes() > idle + 80'000);
    watcher.run({Unwatch{2}});
    CHECK(watches.memory_bytes() == idle);
    watcher.run({Unwatch{1}});
    CHECK(watches.memory_bytes() == 0);
}

TEST_CASE("a connection has only so many watches") {
    Scene scene;
    Watcher watcher(scene);
    Request all;
    for (std::uint32_t id = 0; id < max_watches_per_connection; ++id) {
        all.emplace_back(Watch{id, Handles{}});
    }
    watcher.run(all);
    CHECK(watcher.refusal({Watch{5000}}).code == ErrorCode::limit_exceeded);
    watcher.run({Unwatch{0}, Watch{5000}});
    CHECK(scene.service.watches.size() == max_watches_per_connection);
}

TEST_CASE("a server has only so many watches") {
    Scene scene;
    scene.service.limits.watches = 2;
    Watcher first(scene);
    Watcher second(scene);
    first.run({Watch{1}, Watch{2}});
    CHECK_THAT(second.refusal({Watch{1}}).message, contains("--max-watches"));
    first.run({Unwatch{2}});
    second.run({Watch{1}});
}

TEST_CASE("the departures of all watches together are bounded, and the largest reset") {
    Scene scene({.memory_bytes = 8 * mebibyte});
    Watcher watcher(scene);
    const Watch small{.id = 0, .window = 1};
    watcher.run({small});
    std::vector<Handles> batches;
    batches.reserve(10);
    for (int i = 0; i < 10; ++i) {
        batches.push_back(scene.writer.run({labelled(5, 10'000)}).entities());
    }
    watcher.catch_up();
    watcher.send(encode_taken(0, 1));
    for (std::uint32_t id = 1; id <= 3; ++id) {
        watcher.run({Watch{.id = id, .selection = {{label}}, .last_values = true, .window = 1}});
    }
    watcher.catch_up();

    for (const auto& batch : batches) {
        scene.write({model::Despawn{batch}});
        CHECK(scene.service.watches.memory_bytes() < mebibyte + 100'000);
    }
    for (std::uint32_t id = 0; id <= 3; ++id) {
        watcher.send(encode_taken(id, 1));
        scene.run();
        CHECK(watcher.update().reset == (id != 0));
        CHECK(watcher.mirrors[id].rows.empty());
    }
}

TEST_CASE("a large update spans frames and one over the limit becomes a reset if that fits") {
    Scene scene({.reply_bytes = mebibyte});
    Watcher watcher(scene);
    const Watch watch{.selection = {{label}}, .last_values = true, .window = 1};
    scene.write({labelled(60, 10'000)});
    watcher.run({watch});
    CHECK(watcher.update().frames > 1);

    SECTION("departures alone are dropped as soon as they pass it") {
        scene.write({model::Set{Filter{}, labelled(0, 20'000).columns}, model::Despawn{Filter{}}});
        CHECK(scene.service.watches.memory_bytes() < 100'000);
    }
    SECTION("or they pass it together with what enters") {
        scene.write({model::Despawn{Filter{}}, labelled(60, 10'000)});
    }
    watcher.send(encode_taken(1, 1));
    scene.run();
    CHECK(watcher.update().reset);
    CHECK(watcher.mirrors[1].rows == watcher.query(watch));

    scene.write({labelled(120, 10'000)});
    watcher.send(encode_taken(1, 1));
    scene.run();
    const auto error = watcher.update().error.value();
    CHECK(error.code == ErrorCode::limit_exceeded);
    CHECK_THAT(error.message, contains("--max-reply-bytes"));
    CHECK(watcher.run({Unwatch{}}).count == 0);
    CHECK(scene.service.watches.size() == 0);
}

TEST_CASE("a watch ends if its matches take too much work to find") {
    Scene scene({.work = 1000});
    for (int i = 0; i < 10; ++i) {
        scene.spawn(200);
    }
    Watcher watcher(scene);
    watcher.run({Watch{.target = Filter{.condition = "Hp.now > 0"}}});
    CHECK_THAT(watcher.update().error.value().message, contains("--max-work"));
    CHECK(scene.service.watches.size() == 0);
}

TEST_CASE("an update that finds no room among the buffers waits for it") {
    Scene scene;
    Watcher watcher(scene);
    watcher.run({Watch{.selection = {{label}}}});
    watcher.update();
    scene.service.limits.buffer_bytes = mebibyte;
    scene.write({labelled(50, 30'000)});
    CHECK(watcher.catch_up().empty());

    scene.service.limits.buffer_bytes = gibibyte;
    CHECK(watcher.catch_up().empty());
    scene.time += 1s;
    CHECK(watcher.update().reset);
    CHECK(watcher.mirrors[1].rows.size() == 50);
}

TEST_CASE("a request that gives the watches too much to note resets them and is not refused") {
    Scene scene({.request_bytes = 256 * kibibyte});
    scene.write({labelled(10, 10'000)});
    Watcher watcher(scene);
    const auto count = GENERATE(2U, 3U);
    for (std::uint32_t id = 0; id < count; ++id) {
        watcher.run({Watch{.id = id, .selection = {{label}}, .last_values = true}});
    }
    watcher.catch_up();
    scene.write({model::Despawn{Filter{}}});
    const auto updates = watcher.catch_up();
    CHECK(updates.size() == count);
    for (const Update& update : updates) {
        CHECK(update.reset == (count == 3));
        CHECK(watcher.mirrors[update.id].rows.empty());
    }
}

/// A watcher with lost updates behind it, on a server that is about to run out of memory.
struct Strained : Scene {
    Strained() {
        watcher.run({watch});
        watcher.update();
        watcher.send(encode_taken(1, 1));
        write({despawn(entities[0]), set(entities[1], hp, 50)});
        run();
        watcher.connect();
    }

    /// As in the daemon, a failure that reaches a connection ends it. False if none came.
    template <class Act>
    bool strain(Watcher& client, std::size_t allowed, Act act) {
        const FailingAllocation failing(allowed);
        try {
            act();
        } catch (const std::bad_alloc&) {
            client.disconnect();
        }
        return failing.failed();
    }

    void check_recovery() {
        if (!watcher.is_connected()) {
            watcher.connect();
        }
        // Refused, if the watch is there.
        watcher.request({watcher.resumed(watch)});
        watcher.run({set(entities[4], hp, 2)});
        for (int round = 0; round < 3; ++round) {
            time += 1s;
            for (const Update& update : watcher.catch_up()) {
                REQUIRE(!update.error);
                watcher.send(encode_taken(1, 1));
            }
        }
        REQUIRE(watcher.mirrors[1].rows == watcher.query(watch));
    }

    Handles entities = spawn(5);
    Watch watch{.target = Filter{.condition = "Hp.now < 10"},
                .selection = {{hp}, {}, true, true},
                .last_values = true,
                .window = 1};
    Watcher watcher{*this};
};

TEST_CASE("memory that runs out anywhere leaves no gap") {
    enum Stage : std::uint8_t { starting, resuming, committing, updating };
    const auto stage = GENERATE(starting, resuming, committing, updating);
    CAPTURE(stage);
    std::size_t allowed = 0;
    for (bool failed = true; failed; ++allowed) {
        CAPTURE(allowed);
        Strained scene;
        Watcher& watcher = scene.watcher;
        const auto start =
            encode_request({stage == starting ? scene.watch : watcher.resumed(scene.watch)});
        const auto change = encode_request(
            {model::Remove{Handles{scene.entities[2]}, {hp}}, despawn(scene.entities[3]),
             set(scene.entities[1], hp, 1), set(scene.entities[4], heat, 1),
             model::Define{{model::tag("New")}}, model::Set{Filter{}, {{orders + 1}}}});
        if (stage <= resuming) {
            failed = scene.strain(watcher, allowed, [&] { watcher.send(start); });
            if (watcher.is_connected()) {
                watcher.exchange({});
            }
        } else {
            watcher.exchange({&start, 1});
            watcher.update();
            watcher.send(encode_taken(1, 1));
            failed = scene.strain(scene.writer, stage == committing ? allowed : mebibyte,
                                  [&] { scene.writer.send(change); });
            if (stage == updating) {
                failed = scene.strain(watcher, allowed, [&] { scene.run(); });
            }
        }
        scene.check_recovery();
    }
    CHECK(allowed > 20);
}

}  // namespace ecsd::test::limits_test
