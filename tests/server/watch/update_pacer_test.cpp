#include "net/sockets/update_pacer.hpp"

#include "server/watch/watcher.hpp"

namespace ecsd::test::update_pacer_test {

using namespace std::chrono_literals;
using namespace watching;

TEST_CASE("the pacer calls watches at once but rests after a long round") {
    Scene scene;
    const auto entity = scene.spawn(1).at(0);
    Watcher watcher(scene);
    watcher.run({Watch{.selection = {{Scene::hp}}}});
    watcher.update();
    asio::io_context io;
    net::UpdatePacer pacer(io, scene.service);
    const auto is_told = [&] {
        watcher.session().take_turn();
        return watcher.next_update().has_value();
    };
    const auto change = [&] {
        scene.write({set(entity, Scene::hp, 1)});
        pacer.pace();
    };
    const auto run_one_after = [&](std::chrono::microseconds time) {
        scene.time += time;
        io.restart();
        REQUIRE(io.run_one() == 1);
    };

    change();
    CHECK(is_told());

    // What changes during a round is for the next.
    change();
    CHECK(!is_told());
    run_one_after(199us);
    CHECK(is_told());

    run_one_after(1000us);
    change();
    run_one_after(999us);
    CHECK(!is_told());
    run_one_after(1us);
    CHECK(is_told());
}

}  // namespace ecsd::test::update_pacer_test
