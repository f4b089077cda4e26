#include <csignal>
#include <string>
#include <utility>

#include "client/cli/relay.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::migration_test {

using Catch::Matchers::StartsWith;

constexpr auto first_core = R"(include "ecsd.fbs"; namespace g;
enum Side : ubyte { None, Left, Right }
struct Point { x: float; y: short; }
struct Health { hp: int; side: Side; }
table Enemy {}
table Label { text: string; }
)";

constexpr auto second_core = R"(include "ecsd.fbs"; namespace g;
enum Side : ubyte { None, Up, Right, Left }
struct Point { z: byte (init: 5); y: long; east: double (was: "x"); }
struct Life (was: "Health", sparse) { side: Side; hp: int; }
table Enemy { rank: int (init: 3); scars: [short] (init: "[1,2]"); }
table Label { text: string; font: string (init: "12"); }
)";

/// Never given to a migration.
constexpr auto dependents = R"(include "core.fbs"; namespace g;
struct Box { corners: [Point:2]; }
table Path (collection: "array_ring", capacity: 3) { at: [Point]; }
table Stop { at: Point; side: Side = Right; }
union Goal { Stop }
table Quest { stops: [Stop]; goal: Goal; }
table Unit (template) { h: Health (init: '{"side":"Left"}'); p: Path (init: '[{"x":8},{"x":9}]'); }
)";

std::string components_of(const Shell& shell, const std::string& entity) {
    const auto line = shell.out("ecsctl get " + entity);
    return line.substr(line.find(R"("components":)") + 13);
}

TEST_CASE("a migration reaches every value that holds a changed type and outlasts the server") {
    const TemporaryDirectory data;
    Shell shell({"--data", data.path() / "world"});
    shell.folder.write("core.fbs", first_core);
    shell.folder.write("next.fbs", second_core);
    shell.folder.write("more.fbs", dependents);
    shell.out(R"(set -e; ecsctl define more.fbs
        ecsctl spawn --name a Health='{"hp":7,"side":"Left"}' Enemy Label=hi \
            Box='{"corners":[{"x":1},{"y":2}]}' Path='{"at":[{"y":-3}],"capacity":2}' \
            Quest='{"stops":[{"at":{"x":4}}],"goal_type":"Stop","goal":{"side":"Left"}}')");
    const auto old_hash = shell.out("ecsctl hash");
    const auto old_values = components_of(shell, "a");

    for (const std::string flag : {"", "--dry-run "}) {
        CHECK_THAT(shell.refusal("ecsctl define " + flag + "next.fbs"),
                   StartsWith("1 next.fbs:3: g.Point is already defined differently: add the") &&
                       contains("rename g.Health to g.Life") && contains("define --migrate"));
    }
    const auto plan = shell.out("ecsctl define --migrate --dry-run next.fbs");
    CHECK_THAT(plan, contains(R"({"kind":"change","component":"g.Box",)"
                              R"("change":"in g.Point, rename x to east",)"
                              R"("entities":1})") &&
                         !contains("loss"));
    CHECK(shell.out("ecsctl hash") == old_hash);
    CHECK(shell.out("ecsctl define --migrate next.fbs") == plan);

    const std::string migrated =
        R"({"g.Life":{"side":"Left","hp":7},"g.Enemy":{"rank":3,"scars":[1,2]},)"
        R"("g.Label":{"text":"hi","font":"12"},)"
        R"("g.Box":{"corners":[{"z":5,"y":"0","east":1.0},{"z":5,"y":"2","east":0.0}]},)"
        R"("g.Path":{"at":[{"z":5,"y":"-3","east":0.0}],"capacity":2},)"
        R"("g.Quest":{"stops":[{"at":{"z":5,"y":"0","east":4.0},"side":"Right"}],)"
        R"("goal_type":"Stop","goal":{"side":"Left"}}}})";
    CHECK(components_of(shell, "a") == migrated);
    const auto new_hash = shell.out("ecsctl hash");
    CHECK(shell.out("ecsctl define --migrate next.fbs; ecsctl hash") == new_hash);
    CHECK_THAT(shell.out("ecsctl define next.fbs"), !contains("true"));
    CHECK_THAT(shell.refusal("ecsctl get a Health"), StartsWith("2 "));
    CHECK_THAT(components_of(shell, "$(ecsctl spawn --template Unit Life.hp=1)"),
               StartsWith(R"({"g.Life":{"side":"Left","hp":1},)"
                          R"("g.Path":{"at":[{"z":5,"y":"0","east":8.0},)"));

    // The template's ring has the default length, and follows it.
    shell.out(R"(set -e; ecsctl snapshot
        echo 'include "next.fbs"; namespace g;
              table Path (collection: "array_ring", capacity: 1) { at: [Point]; }' > short.fbs
        ecsctl define --migrate --allow-loss short.fbs)");
    CHECK(components_of(shell, "$(ecsctl spawn --template Unit) Path") ==
          R"({"g.Path":{"at":[{"z":5,"y":"0","east":9.0}]}}})");

    const std::string everything = "ecsctl describe; ecsctl export; ecsctl hash";
    const auto live = shell.out(everything);
    shell.daemon.stop(SIGKILL);
    const std::string world = data.path() / "world";
    CHECK(Shell({"--data", world}).out(everything) == live);
    const auto verified = run({ECSD_PROGRAM, "replay", world, "--verify"});
    CHECK(verified.status == 0);
    CHECK_THAT(verified.out, contains(live.substr(live.rfind('\n') + 1)));

    const std::string fork = data.path() / "fork";
    REQUIRE(run({ECSD_PROGRAM, "replay", world, "--until", "2", "--into", fork}).status == 0);
    const Shell past({"--data", fork});
    CHECK(components_of(past, "a") == old_values);
    past.folder.write("next.fbs", second_core);
    CHECK(past.out("ecsctl define --migrate next.fbs > plan; ecsctl hash") == new_hash);
}

TEST_CASE("what would lose data is shown in a dry run and needs a flag") {
    const Shell shell;
    shell.out(R"(set -e; ecsctl define game.fbs trails.fbs; ecsctl spawn Health.hp=1 Enemy
        ecsctl spawn --name big Health.hp=300; ecsctl spawn Health.hp=-200 Label
        sed 's/hp: int/hp: byte/' game.fbs > next.fbs)");
    const auto hash = shell.out("ecsctl hash");
    const std::string plan =
        R"({"kind":"change","component":"game.Health","change":"narrow hp from int to byte",)"
        R"("entities":3})"
        "\n"
        R"({"kind":"loss","component":"game.Health","lossy_entities":2,"entity":"1v1",)"
        R"("name":"big","loss":"hp: 300 does not fit a byte"})";
    CHECK(shell.out("ecsctl define --migrate --dry-run next.fbs") == plan);
    CHECK_THAT(shell.refusal("ecsctl define --migrate next.fbs"),
               StartsWith(R"(1 ecsctl: 1v1 ("big") would lose data)") && contains("--allow-loss"));
    CHECK_THAT(shell.refusal("ecsctl define --allow-loss next.fbs"), StartsWith("2 "));
    CHECK_THAT(shell.out("ecsctl undefine --dry-run enemy"),
               contains(R"("lossy_entities":1,"entity":"0v1","loss":"the whole component"})"));
    CHECK_THAT(shell.refusal("ecsctl undefine Static Enemy"), StartsWith("1 ecsctl: 0v1 would"));
    CHECK_THAT(shell.refusal("ecsctl undefine Static Enmy"), StartsWith("2 "));
    CHECK_THAT(shell.refusal("ecsctl undefine Wanderer"), contains("template game.Character"));
    shell.folder.write("must.fbs",
                       "namespace game; table Label { text: string; by: string (required); }");
    CHECK_THAT(shell.refusal("ecsctl define --migrate --allow-loss must.fbs"),
               StartsWith("1 ecsctl: the game.Label of 2v1 cannot be converted"));
    shell.folder.write("kind.fbs", "namespace game;\ntable Fresh {}\ntable Health {}");
    CHECK_THAT(shell.refusal("ecsctl define --migrate --allow-loss kind.fbs"),
               StartsWith("1 kind.fbs:3: game.Health is"));
    CHECK(shell.out("ecsctl hash") == hash);

    CHECK(shell.out("ecsctl define --migrate --allow-loss next.fbs") == plan);
    shell.out("ecsctl undefine --allow-loss Static,Enemy");
    CHECK(components_of(shell, "0v1") == R"({"game.Health":{"hp":1,"max":0}}})");
    CHECK(components_of(shell, "big") == R"({"game.Health":{"hp":127,"max":0}}})");
    CHECK(shell.out("ecsctl describe Quest Player | wc -l") == "2");
}

TEST_CASE("appended enum values and replaced templates need no flag") {
    const Shell shell;
    shell.folder.write("core.fbs", first_core);
    shell.folder.write("more.fbs", dependents);
    shell.out("ecsctl define more.fbs && ecsctl spawn --name a --template Unit");
    const auto before = components_of(shell, "a");
    CHECK(
        shell.out("sed -i 's/Right }/Right, Up }/' core.fbs; ecsctl define core.fbs | grep true") ==
        R"({"component":"g.Health","new":false,"extended":true})");
    shell.out(R"(ecsctl spawn Stop='{"side":"Up"}')");
    CHECK(shell.out("sed -i 's/\"Left\"/\"Up\"/' more.fbs; ecsctl define more.fbs | grep true") ==
          R"({"component":"g.Unit","new":false,"replaced":true})");
    CHECK(components_of(shell, "a") == before);
    CHECK_THAT(components_of(shell, "$(ecsctl spawn --template Unit)"), contains(R"("Up")"));
}

TEST_CASE("a command that a migration overtakes starts again if it can read its input again") {
    const auto [script, starts_again] = GENERATE(
        std::pair{"ecsctl import big.jsonl", true}, std::pair{"ecsctl import - < big.jsonl", true},
        std::pair{"cat big.jsonl | ecsctl import -", false});
    const Shell shell;
    shell.out(R"(echo 'struct Big { a: int; b: int; rest: [ubyte:8000]; }' > big.fbs
                 for i in {1..300}; do echo '{"components":{"Big":{"a":1}}}'; done > big.jsonl
                 ecsctl define big.fbs)");
    Relay relay(shell.folder.path() / "relay", shell.daemon.address());
    Process process(shell.command(std::string(script) + " --server unix:relay"));
    relay.pass_until_staging();
    shell.out("sed -i 's/a: int; b: int/b: int; a: int/' big.fbs; ecsctl define --migrate big.fbs");
    relay.pass_the_rest();
    if (starts_again) {
        relay.divert_to(shell.daemon.address());
    }
    const auto finished = process.wait();
    CHECK(finished.status == (starts_again ? 0 : 1));
    CHECK(finished.err == (starts_again
                               ? ""
                               : "ecsctl: the schema changed meanwhile, and <stdin> cannot "
                                 "be read again. Nothing was imported.\n"));
    CHECK(shell.out("ecsctl query --count --where 'Big.a == 1'; ecsctl query --count") ==
          (starts_again ? "300\n300" : "0\n0"));
}

}  // namespace ecsd::test::migration_test
