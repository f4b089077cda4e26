// Memory that runs out while watches are indexed, shared, or given other parameters.

#include <array>
#include <new>

#include "server/watch/game.hpp"
#include "support/allocations.hpp"

namespace ecsd::test::strain_test {

using namespace std::chrono_literals;
using namespace watching;
using model::Handles;

/// Two clients that watch the nearest entities in one region.
struct Strained : Game {
    Strained() {
        for (std::size_t i = 0; i < watchers.size(); ++i) {
            watchers.at(i).run({watches.at(i)});
            watchers.at(i).update();
        }
    }

    static Watch nearest_to(Entity centre) {
        Watch watch = around(centre, 10);
        watch.last_values = true;
        watch.order = {"distance(Position, $me->Position)"};
        watch.limit = 5;
        return watch;
    }

    /// As in the daemon, a failure that reaches a connection ends it. False if none came.
    template <class Act>
    bool strain(std::size_t allowed, Act act) {
        const FailingAllocation failing(allowed);
        try {
            act();
        } catch (const std::bad_alloc&) {
            has_thrown = true;
        }
        return failing.failed();
    }

    void check_recovery() {
        writer.connect();
        for (std::size_t i = 0; i < watchers.size(); ++i) {
            if (Watcher& watcher = watchers.at(i); has_thrown || watcher.session().is_ending()) {
                watcher.connect();
                watcher.run({watcher.resumed(watches.at(i))});
            }
        }
        // These can be found only by a gate, by a member and by an anchor.
        const model::Spawn at_each_centre{2, {{Game::position, bytes_of_centres()}}};
        for (const Command& change :
             Request{model::Hash{}, at_each_centre, model::Despawn{Handles{near[2], far[1]}},
                     model::Set{Handles{near[0], far[0]}, {at(50, 0)}}}) {
            write({change});
            time += 1s;
            for (std::size_t i = 0; i < watchers.size(); ++i) {
                watchers.at(i).catch_up();
                const auto answer = writer.run({query_for(watches.at(i))});
                const StrictMirror& mirror = watchers.at(i).mirrors.at(1);
                REQUIRE(
                    (mirror.rows == by_entity(answer.rows) && mirror.ranking == answer.entities()));
            }
        }
    }

    static model::Bytes bytes_of_centres() {
        return model::bytes_of(0.0F, 0.0F, 0.0F, 100.0F, 0.0F, 0.0F);
    }

    Handles near = spawn(4, {at(0, 0)});
    Handles far = spawn(3, {at(100, 0)});
    std::array<Watch, 2> watches{nearest_to(near[0]), nearest_to(near[0])};
    std::array<Watcher, 2> watchers{Watcher{*this}, Watcher{*this}};
    bool has_thrown = false;
};

TEST_CASE("memory that runs out in a Rewatch, a shared update or the index leaves no gap") {
    enum Stage : std::uint8_t { rewatching, committing, updating };
    const auto stage = GENERATE(rewatching, committing, updating);
    CAPTURE(stage);
    std::size_t allowed = 0;
    for (bool failed = true; failed; ++allowed) {
        CAPTURE(allowed);
        Strained game;
        const auto change = encode_request(
            {despawn(game.near[1]), put(game.near[3], at(200, 0)), put(game.far[2], at(1, 0))});
        if (stage == committing) {
            failed = game.strain(allowed, [&] { game.writer.send(change); });
        } else if (game.writer.send(change); stage == updating) {
            failed = game.strain(allowed, [&] { game.run(); });
            REQUIRE((failed || game.service.watches.counters().shared_updates == 1));
        } else {
            Watcher& watcher = game.watchers[0];
            const Watch moved = Strained::nearest_to(game.far[0]);
            const auto rewatch = encode_request({Rewatch{moved}});
            failed = game.strain(allowed, [&] { watcher.send(rewatch); });
            if (game.has_thrown) {
                watcher.mirrors.clear();
            } else if (!model::decode(watcher.exchange({})).error) {
                game.watches[0] = moved;
            }
        }
        game.check_recovery();
    }
    CHECK(allowed > 20);
}

}  // namespace ecsd::test::strain_test
