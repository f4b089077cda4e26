#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::at_test {

/// What the world looks like, by each command that can read the past.
std::string look(const Shell& shell, const std::string& flag) {
    return shell.out("at='" + flag + R"('
        ecsctl export $at | sort
        ecsctl get hero $at
        ecsctl describe $at
        ecsctl hash $at
        ecsctl query --with Life --order-by 'Life.hp desc, @name' --offset 1 --limit 2 $at
        ecsctl aggregate --by Life.hp 'count()' $at)");
}

TEST_CASE(
    "a read with --at gives what was read live at that moment, through migrations and snapshots") {
    const std::array layouts{"hp: int;", "armor: short; hp: long;", "hp: double; mana: ubyte;"};
    Random random(GENERATE(range(1, if_optimised(3, 2))));
    const TemporaryDirectory data;
    const Shell shell({"--data", data.path(), "--sync", "never"});
    const auto define = [&](std::size_t layout) {
        shell.folder.write("life.fbs", std::string("struct Life { ") + layouts.at(layout) + " }");
        shell.out("ecsctl define --migrate --allow-loss life.fbs");
    };
    define(0);
    shell.out("ecsctl spawn --name hero Life.hp=50");

    std::vector<std::string> seen;
    for (std::size_t step = 1; step <= 8; ++step) {
        const auto number = std::to_string(random.below(100));
        const std::array changes{"update --with Life 'Life.hp += " + number + "'",
                                 std::string("despawn --where 'Life.hp < 50'"),
                                 "set hero Life.hp=5" + number};
        shell.out("ecsctl spawn --name e" + std::to_string(step) + " Life.hp=" + number);
        shell.out("ecsctl " + random.pick(changes));
        if (step % 3 == 0) {
            define(step / 3);
        } else if (random.one_in(3)) {
            shell.out("ecsctl snapshot");
        }
        shell.out("ecsctl mark step" + std::to_string(seen.size()));
        seen.push_back(look(shell, ""));
    }
    for (std::size_t step = 0; step < seen.size(); ++step) {
        CHECK(look(shell, "--at step" + std::to_string(step)) == seen[step]);
    }
    CHECK(seen.front() != seen.back());
}

TEST_CASE("a read with --at shows a moment's samples, and says when they are gone") {
    const TemporaryDirectory data;
    const Shell shell({"--data", data.path(), "--retain-sample-bytes", "256KiB"});
    shell.folder.write("spot.fbs", R"(include "ecsd.fbs";
        struct Spot (ecsd_sampled: "1h") { x: double; rest: [double:15]; })");
    const std::string move = "ecsctl update --with Spot 'Spot.x += 1' && ecsctl mark ";
    const std::string look = "ecsctl aggregate 'max(Spot.x) as x' --at first 2>&1";
    shell.out("ecsctl define spot.fbs && ecsctl spawn --count 1000 Spot && " + move + "first");
    CHECK(shell.out(look) == R"({"x":1.0})");

    CHECK(shell.out("for n in $(seq 200); do " + move + "m$n > /dev/null; " + look +
                    " | grep warning && break; done | tail -1") ==
          "ecsctl: warning: the samples of sequence 3 are gone, so sampled values may be older "
          "than it");
}

TEST_CASE("a read with --at says what is wrong with a moment as a replay does") {
    const TemporaryDirectory data;
    const Shell shell({"--data", data.path()});
    shell.load_village();
    shell.out("ecsctl mark dawn");
    CHECK(shell.refusal("ecsctl get hero --at down") ==
          R"(2 ecsctl: no mark has the label "down" (the labels: dawn). Did you mean "dawn"?)");
    CHECK_THAT(shell.refusal("ecsctl get hero --at 1"), contains("hero"));
    CHECK_THAT(Shell().refusal("ecsctl query --at 0"),
               contains("1 ecsctl: this server keeps no past"));
    CHECK_THAT(shell.out("ecsctl stats"), contains(R"("feeds":0,"waiting_readers":0)"));
}

}  // namespace ecsd::test::at_test
