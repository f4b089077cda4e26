#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <trails_generated.h>

#include <ecsd/client.hpp>

#include "support/catch.hpp"
#include "support/daemon/daemon.hpp"

namespace ecsd::test::trails {

using Point = std::array<float, 3>;
/// By noise offset, which is the same for a character's twins of other kinds.
using Trails = std::map<float, std::vector<Point>>;

Point point_of(const game::Position& position) {
    return {position.x(), position.y(), position.z()};
}

struct Stage {
    std::vector<std::string> command(std::vector<std::string> flags) const {
        flags.insert(flags.begin(), {ECSD_EXAMPLE_TRAILS, "--server", daemon.address()});
        return flags;
    }

    void play(std::vector<std::string> flags) const {
        flags.insert(flags.end(), {"--tick-rate", "0"});
        const auto finished = run(command(flags));
        INFO(finished.err);
        REQUIRE(finished.status == 0);
    }

    template <class Trail>
    Trails read() {
        Trails trails;
        for (const auto [entity, offset, points] :
             world.query<game::NoiseOffset, Elements<Trail, game::Position>>().value()) {
            std::ranges::transform(points, std::back_inserter(trails[offset.value()]), point_of);
        }
        return trails;
    }

    Daemon daemon;
    Client world = connect({.address = daemon.address()}).value();
};

TEST_CASE("the trails example leaves the same spaced points in every kind of collection") {
    Stage stage;
    const auto play = [&](const char* kind, const char* length, const char* seed) {
        stage.play({"--kind", kind, "--length", length, "--seed", seed, "--count", "40",
                    "--distance", "0.125", "--ticks", "30", "--same-paths"});
    };
    play("queue", "1000", "7");
    auto expected = stage.read<game::TrailQueue>();
    REQUIRE(expected.size() == 40);

    constexpr std::size_t length = 5;
    std::size_t cut = 0;
    for (auto& [offset, points] : expected) {
        for (std::size_t i = 1; i < points.size(); ++i) {
            const auto gap =
                std::hypot(points[i][0] - points[i - 1][0], points[i][2] - points[i - 1][2]);
            // One tick's step is under 0.25.
            CHECK((gap >= 0.1249F && gap < 0.375F));
        }
        CHECK(std::ranges::all_of(points, [](const Point& point) {
            return std::abs(point[0]) <= 50 && point[1] == 0 && std::abs(point[2]) <= 50;
        }));
        if (points.size() > length) {
            points.erase(points.begin(), points.end() - length);
            ++cut;
        }
    }
    CHECK(cut > 20);

    play("all", "5", "7");
    CHECK(stage.read<game::TrailQueue>() == expected);
    CHECK(stage.read<game::TrailFixedRing>() == expected);
    CHECK(stage.read<game::TrailFixedList>() == expected);
    CHECK(stage.read<game::TrailList>() == expected);
    CHECK(stage.read<game::TrailArrayRing>() == expected);

    play("queue", "5", "8");
    CHECK(stage.read<game::TrailQueue>() != expected);
}

TEST_CASE("the trails example fills its box, and a trail may be as long as its kind allows") {
    Stage stage;
    stage.play({"--kind", "list", "--count", "3000", "--ticks", "1"});
    Point reach{};
    for (const auto [entity, position] : stage.world.query<game::Position>().value()) {
        std::ranges::transform(reach, point_of(position), reach.begin(),
                               [](float most, float at) { return std::max(most, std::abs(at)); });
    }
    CHECK((reach[0] > 35 && reach[0] <= 50 && reach[1] == 0 && reach[2] > 35 && reach[2] <= 50));

    stage.play({"--kind", "array_ring", "--count", "1", "--length", "70", "--distance", "0",
                "--ticks", "75"});
    CHECK(stage.read<game::TrailArrayRing>().at(0).size() == 70);

    const auto before = stage.world.hash().value();
    const auto refused = run(stage.command({"--length", "33", "--ticks", "1"}));
    CHECK(refused.status == 1);
    CHECK(refused.err.starts_with("game.TrailFixedRing has a fixed capacity of 32 points"));
    CHECK(run(stage.command({"--distance", "nan", "--ticks", "1"})).status == 2);
    CHECK(stage.world.hash().value() == before);
}

TEST_CASE("a run of the trails example replaces the last, spares strangers and ends at Ctrl-C") {
    Stage stage;
    Process first(stage.command({"--count", "3"}));
    REQUIRE(first.read_line() == "moving 15 characters");
    const auto stranger = stage.world.spawn_from("QueueCharacter", game::Position{1, 2, 3}).value();

    Process second(stage.command({"--count", "2"}));
    REQUIRE(second.read_line() == "moving 10 characters");
    CHECK(first.wait().status == 1);

    const auto crowd = stage.world.query<game::Position>({.with = {"TrailList"}}).value();
    stage.world.despawn(std::get<0>(*crowd.begin())).value();
    const auto before = stage.world.hash().value();
    for (int waits = 0; stage.world.hash().value() == before; ++waits) {
        REQUIRE(waits < 3000);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    second.signal(SIGINT);
    const auto finished = second.wait();
    CHECK(finished.status == 0);
    CHECK(finished.out.ends_with(" ticks a second\n"));

    CHECK(stage.world.count().value() == 10);
    CHECK(point_of(stage.world.get<game::Position>(stranger).value()) == Point{1, 2, 3});
}

}  // namespace ecsd::test::trails
