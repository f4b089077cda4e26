#include <csignal>
#include <string>

#include "client/cli/pseudo_terminal.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::terminal_test {

TEST_CASE("a terminal gets a table in which wide and combining characters line up") {
    const Shell shell;
    shell.out(
        "ecsctl define game.fbs; ecsctl spawn --name 鍛冶屋 Health.hp=7;"
        "ecsctl spawn --name Zoe\u0308 Health Enemy");
    CHECK(on_terminal(shell, "LC_ALL=C ecsctl query") ==
          "ENTITY  NAME    Health      Enemy\n"
          "0v1     鍛冶屋  hp=7 max=0  -\n"
          "1v1     Zoe\u0308     hp=0 max=0  yes\n"
          "(2 entities)\n");
    CHECK(on_terminal(shell, "ecsctl get 1v1", 29) ==
          "ENTITY  NAME  COMPONENT  VALUE\n"
          "1v1     Zoe\u0308   Health     hp=0 max=0\n"
          "              Enemy\n");
    CHECK(on_terminal(shell, "ecsctl query --json") == shell.out("ecsctl query") + '\n');
}

TEST_CASE("a terminal gets groups as a table and a plan as lines") {
    const Shell shell;
    shell.out(R"(ecsctl define trails.fbs; ecsctl spawn --name gone; ecsctl spawn Health.hp=2
                 ecsctl spawn Label=$'\e[2J' Target.entity=gone; ecsctl despawn gone)");
    CHECK(on_terminal(shell,
                      "ecsctl aggregate --by 'Label, Target.entity as foe' 'sum(Health.hp)'") ==
          "Label        foe         sum(Health.hp)\n"
          "\"\\u001b[2J\"  0v1(stale)  0\n"
          "-            -           2\n"
          "(2 groups)\n");
    CHECK_THAT(on_terminal(shell, "ecsctl query --explain --where 'Health.hp > 5'"),
               contains("\nRows: 1 visited, 0 matched.\n"));
}

TEST_CASE("a table keeps text as it is and cuts long values unless they are named") {
    const Shell shell;
    shell.out(R"(ecsctl define trails.fbs; ecsctl spawn --name a --ttl 1h Label=$'a: "b", \e[2J' \
        Quest='{"title":"c, d:","steps":["e\\"]}' TrailArrayRing='[{"x":1}]'
        ecsctl push a Inventory {100..199}; ecsctl spawn --name b Label=x$(printf 'é%.0s' {1..50}))");
    const auto shown = on_terminal(shell, "ecsctl query");
    CHECK_THAT(shown, contains("NAME  TTL") && contains(R"( "a: \"b\", \u001b[2J")"));
    CHECK_THAT(shown, contains(R"( title="c, d:" reward=10 steps=["e\\"])"));
    CHECK_THAT(shown, contains(" [100 101 ") && contains(" 114 ...] (100 in all)\n"));
    CHECK_THAT(shown, contains(" [{x=1.0 y=0.0 z=0.0}] capacity=64\n"));
    CHECK_THAT(shown, contains("é\"... (101 B)\n"));
    CHECK_THAT(on_terminal(shell, "ecsctl get a Inventory"), contains(" 198 199]\n"));
    CHECK(on_terminal(shell, "ecsctl pop a TrailArrayRing; ecsctl ttl b") ==
          "{x=1.0 y=0.0 z=0.0}\nnone\n");
    CHECK_THAT(on_terminal(shell, "ecsctl stats"), contains("Expiring ") && !contains("Watches"));
}

TEST_CASE("a table marks each stale reference, and JSON shows it as it is") {
    const Shell shell;
    shell.folder.write("links.fbs", R"(include "game.fbs";
        table Party (collection: "list") { members: [ecsd_types.Handle]; }
        table Letter { to: ecsd_types.Handle; text: string; })");
    shell.out(R"(ecsctl define links.fbs; ecsctl spawn --name gone; ecsctl spawn --name here
        ecsctl spawn --name a Health Target.entity=gone Party='["here","gone",null]' \
            Letter='{"to":"gone","text":"0v1"}')");
    CHECK_THAT(on_terminal(shell, "ecsctl get a"), contains("entity=0v1") && !contains("stale"));
    shell.out("ecsctl despawn gone; ecsctl spawn --name heir");
    for (const std::string command :
         {"get a", "query --with Target", "update a Health.hp+=1 --show Target,Party,Letter"}) {
        CHECK_THAT(on_terminal(shell, "ecsctl " + command),
                   contains("entity=0v1(stale)") && contains("[1v1 0v1(stale) null]") &&
                       contains(R"-(to="0v1"(stale) text="0v1")-") && !contains("\"(stale)\n"));
    }
    CHECK_THAT(shell.out("ecsctl get a"), contains(R"({"entity":"0v1"})"));
    CHECK_THAT(on_terminal(shell, "ecsctl pop a Party --count 2"),
               contains("0v1(stale)") && !contains("1v1(stale)"));
}

TEST_CASE("no name or log line or message can drive the terminal") {
    const Shell shell;
    shell.out(R"(ecsctl spawn --name $'a\e[2J'; ecsctl log --write $'b\e[2J\nforged')");
    const auto shown = on_terminal(shell, R"(ecsctl query; ecsctl export; ecsctl log; ecsctl stats
        ecsctl get $'c\e[2J'; ecsctl despawn --skip $'d\e[2J'; ecsctl import $'e\e[2J')");
    CHECK_THAT(shown, !contains("\x1B") && !contains("\nforged"));
    for (const std::string letter : {"a", "b", "c", "d", "e"}) {
        CHECK_THAT(shown, contains(letter + "\\u001b[2J"));
    }
}

TEST_CASE("a long import shows progress and erases it when it is interrupted") {
    const Shell shell;
    const PseudoTerminal terminal(80);
    Process import(shell.command(terminal.showing("exec ecsctl import - < <(yes {} 2>&-)")));
    CHECK_THAT(terminal.read(" entities"), contains("Reading: "));
    import.signal(SIGINT);
    CHECK_THAT(terminal.read(), contains("\x1B[Kecsctl: interrupted."));
}

}  // namespace ecsd::test::terminal_test
