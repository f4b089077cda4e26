#include <string>

#include "client/cli/sample_files.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::commands_test {

/// An entity's JSON from `"components":` on.
std::string components(const std::string& entity) {
    return entity.substr(entity.find(R"("components":)") + 13);
}

TEST_CASE("the main job runs as typed") {
    const Shell shell;
    shell.out("ecsctl define game.fbs");
    CHECK(shell.out("ecsctl import village.jsonl") == R"({"imported":8})");

    const auto weak = shell.out("ecsctl query --with Position,Enemy --where 'Health.hp < 10'");
    CHECK_THAT(weak, contains(R"("game.Position":{"x":22.0,"y":0.0,"z":-12.0})"));
    CHECK_THAT(weak, contains(R"("game.Health":{"hp":8,"max":60})"));
    CHECK_THAT(weak, !contains("\n"));

    const auto stale = shell.run(
        R"(h=$(ecsctl spawn Position='{"x":1}' Enemy); ecsctl despawn $h; ecsctl spawn Enemy
           ecsctl get $h)");
    CHECK(stale.status == 1);
    CHECK(stale.out == "8v3\n");
    CHECK_THAT(stale.err, contains("stale handle 8v1") && contains("generation 3"));

    Process log(shell.command("exec ecsctl log --follow"));
    auto line = log.read_line().value();
    while (line.find("stale handle 8v1") == std::string::npos) {
        line = log.read_line().value();
    }
    CHECK_THAT(line, contains("ecsctl"));
}

TEST_CASE("every example in the help and in the manual runs") {
    const TemporaryDirectory data;
    const Shell shell({"--data", data.path() / "help"});
    shell.out(R"(mkdir schemas; echo '{}' > patrol.jsonl
        echo 'include "ecsd.fbs"; table Email { text: string (ecsd_unique); }' > email.fbs
        ecsctl define email.fbs; printf 'Email\nada@example.com\n' > players.csv
        printf 'name,Health.hp\nrat,3\n' > items.csv)");
    const auto from_help = shell.out(
        "for c in define import describe spawn set get push pop insert erase trim clear ttl remove "
        "rename "
        "history journal diff find update despawn query aggregate export log ping stats metrics "
        "hash position snapshot mark backup "
        "undefine token "
        "completion; do ecsctl $c --help | grep '^  ecsctl' | grep -v -e --follow -e --listen -e "
        "jq; done");
    CHECK_THAT(from_help, contains("ecsctl hash"));
    shell.out("set -e\n" + from_help);

    const auto from_manual = shell.out(R"(sed -n '/^```sh/,/^```$/p' | grep -v '^```')",
                                       read_file(ECSD_SOURCE_DIR "/docs/reference/cli.md"));
    CHECK_THAT(from_manual, contains("ecsctl hash"));
    const Shell reader({"--data", data.path() / "manual"});
    const Daemon replica({"--data", data.path() / "replica", "--follow", reader.daemon.address()});
    reader.out("set -e\nREPLICA=" + replica.address() + "\n" + from_manual);
}

TEST_CASE("values set whole components and single fields and tags") {
    const Shell shell;
    shell.load_village();
    shell.out(R"(ecsctl spawn --name a health.HP=5 Bounds.max='{"y":2}' Target.entity=a Enemy)");
    shell.out("ecsctl set a game.Health.max=9.0 Resistances={} 'Resistances.percent[2]=7'");
    shell.out("ecsctl remove a Bounds,Enemy");
    CHECK(shell.out("ecsctl get a") ==
          R"({"entity":"8v1","name":"a","components":{"game.Health":{"hp":5,"max":9},)"
          R"("game.Resistances":{"percent":[0,0,7,0]},"game.Target":{"entity":"8v1"}}})");

    shell.out("ecsctl set hero Target.entity=a Allegiance.faction=raiders Allegiance.hostile=true");
    CHECK(components(shell.out("ecsctl get hero Target Allegiance target")) ==
          R"({"game.Target":{"entity":"8v1"},)"
          R"("game.Allegiance":{"faction":"Raiders","hostile":true}}})");
    CHECK(shell.out("ecsctl spawn --count 3 Position") == "9v1\n10v1\n11v1");
}

TEST_CASE("a change under a condition happens only if that holds") {
    const Shell shell;
    shell.load_village();
    const auto before = shell.out("ecsctl hash");
    for (const std::string change : {"set hero Health.hp=1", "remove hero Player", "rename hero x",
                                     "despawn hero", "despawn 0v1", "despawn barn hero"}) {
        CHECK_THAT(shell.refusal("ecsctl " + change + " --if 'Health.hp == 120'"),
                   Catch::Matchers::StartsWith("1 "));
    }
    CHECK(shell.out("ecsctl hash") == before);
    shell.out("ecsctl set barn Health.hp=1 --if 'Health.hp == 120'");
    CHECK_THAT(shell.out("ecsctl get barn"), contains(R"("hp":1,)"));
}

TEST_CASE("despawn takes all or nothing unless it may skip") {
    const Shell shell;
    shell.load_village();
    CHECK(shell.run("ecsctl despawn barn 0v1 nobody").status == 1);
    CHECK(shell.out("ecsctl query --count") == "8");
    CHECK(shell.out("ecsctl despawn --skip barn 99v1 0v1 nobody") ==
          R"({"skipped":"99v1","reason":"unissued_handle"})"
          "\n"
          R"({"skipped":"nobody","reason":"unknown_name"})");
    CHECK(shell.out("ecsctl query --count") == "6");
}

TEST_CASE("despawn takes a filter, but never by default") {
    const Shell shell;
    shell.load_village();
    for (const std::string words :
         {"", "--skip", "--without Enemy", "--with ,", "hero --with Enemy", "--with Enemy --skip",
          "--with Enemy --if Burning"}) {
        CAPTURE(words);
        CHECK_THAT(shell.refusal("ecsctl despawn " + words), Catch::Matchers::StartsWith("2 "));
    }
    CHECK(shell.out("ecsctl query --count") == "8");
    CHECK(shell.out("ecsctl despawn --where 'Health.hp < 10'") == R"({"despawned":2})");
    CHECK(shell.out("ecsctl despawn --with Velocity --without Player") == R"({"despawned":2})");
    CHECK(shell.out("ecsctl query --count; ecsctl query --count --with Enemy") == "4\n0");
}

TEST_CASE("each command on one entity can skip it") {
    const Shell shell;
    shell.load_village();
    for (const std::string words :
         {"get x", "remove x Health", "rename x y", "ttl x", "ttl x 1s"}) {
        CAPTURE(words);
        CHECK(shell.run("ecsctl " + words).status == 1);
        CHECK(shell.out("ecsctl " + words + " --skip") ==
              R"({"skipped":"x","reason":"unknown_name"})");
    }
    CHECK(shell.out("ecsctl get --skip hero Enemy") ==
          R"({"skipped":"hero","reason":"missing_component"})");
    CHECK(shell.out("ecsctl get --skip hero") == shell.out("ecsctl get hero"));
}

TEST_CASE("with --json an error is one line that has its code") {
    const Shell shell;
    shell.load_village();
    const auto check = [&](const std::string& words, const std::string& status_and_code) {
        const auto refusal = shell.refusal("ecsctl --json " + words);
        CAPTURE(words, refusal);
        CHECK(refusal.substr(0, 2) +
                  shell.out("jq -r 'select(.message > \"\").error'", refusal.substr(2)) ==
              status_and_code);
    };
    check("set hero Health.hp=1 --if Enemy", "1 expectation_failed");
    check(R"(get $'"\e')", "1 unknown_name");
    check("query --whre x", "2 invalid_argument");
    check("export > /dev/full", "2 invalid_argument");
    check("hash --server unix:nothing", "3 no_connection");
    CHECK_THAT(shell.refusal("ecsctl hash -- --json"), Catch::Matchers::StartsWith("2 ecsctl: "));
}

TEST_CASE("a name is taken literally whatever it looks like") {
    const Shell shell;
    shell.out("ecsctl spawn --name boss");
    for (const std::string name : {"[boss]", "++", "stats", "a,b", "-x"}) {
        shell.out("ecsctl spawn --name '" + name + "'");
        CHECK_THAT(shell.out("ecsctl get -- '" + name + "'"), contains('"' + name + '"'));
    }
    shell.out("ecsctl despawn '[boss]' ++ stats && ecsctl rename boss ''");
    CHECK(shell.out("ecsctl get 0v1") == R"({"entity":"0v1","components":{}})");
}

TEST_CASE("query filters and pages and narrows what it shows") {
    const Shell shell;
    shell.load_village();
    CHECK(shell.out("ecsctl query --with 'Position, Health' --without Enemy --count") == "4");
    CHECK(shell.out("ecsctl query --with Health --with Static --count") == "1");
    CHECK(shell.out("ecsctl query --offset 2 --limit 3") ==
          shell.out("ecsctl query | sed -n 3,5p"));
    CHECK(components(shell.out("ecsctl query --with Player --show Health,Burning")) ==
          R"({"game.Health":{"hp":87,"max":100}}})");
}

TEST_CASE("the exit status says whether the world or the command or the connection is at fault") {
    Shell shell;
    shell.load_village();
    const auto before = shell.out("ecsctl hash");
    const auto check = [&](const std::string& words, char status, const std::string& part) {
        const auto refusal = shell.refusal("ecsctl " + words);
        CAPTURE(words, refusal);
        CHECK(refusal.front() == status);
        CHECK_THAT(refusal, contains(part));
    };
    check("get nobody", '1', "nobody");
    check("get hero Enemy", '1', "Enemy");
    check("spawn --name hero", '1', "hero");
    check("set barn Velocity.x=1", '1', "Velocity");
    check("set hero Target.entity=nobody", '1', "nobody");

    check("qurey", '2', R"(Did you mean "query"?)");
    check("query --whre x", '2', R"(Did you mean "--where"?)");
    check("query --with Positon", '2', R"(Did you mean "Position"?)");
    check("set hero Helth.hp=1", '2', R"(Did you mean "Health"?)");
    check("set hero Health.mxa=1", '2', R"(Did you mean "max"?)");
    check("set hero Allegiance.faction=Raider", '2', R"(Did you mean "Raiders"?)");
    check("set hero Account.level=300", '2', "game.Account.level: \"300\" is out of range");
    check(R"(set hero Position={"x":1})", '2', "Quote it for the shell");
    check("set hero Health", '2', "needs a value");
    check("set hero Health.hp=1 --if ''", '2', "--if cannot be empty");
    check("query --where 'Health.hp <'", '2', "");
    check("query --where Enemy --where Player", '2', "only once");
    check("query --limit -1", '2', "whole number");
    check("query --limit", '2', "--limit needs a value");
    check("spawn --name= Enemy", '2', "--name cannot be empty");
    check("despawn --with Enemy --skip=no", '2', "--skip takes no value");
    check("--limit 1 query", '2', R"(no global flag "--limit")");
    check("--as a query --as b", '2', "only once");
    check("get -x", '2', R"(get has no flag "-x")");
    check("spawn --name a --count 2", '2', "unique");
    check("get ''", '2', "empty");
    check("replay", '2', "ecsd replay DIR");
    check("history hero", '1', "keeps no past");
    check("update --skip hero Health.hp-=1 Health.max+=1", '2', "with ; between them");
    check("get", '2', "Usage: ecsctl get [FLAGS] ENTITY");
    CHECK(shell.out("ecsctl hash") == before);

    check("hash --server unix:nothing", '3', "nothing");
    shell.daemon.process().signal(SIGSTOP);
    check("--timeout 50ms hash", '3', "");
    shell.daemon.process().signal(SIGCONT);
}

TEST_CASE("define reports what is new and changes nothing in a dry run or a conflict") {
    const Shell shell;
    const auto empty = shell.out("ecsctl hash");
    const auto planned = shell.out("ecsctl define --dry-run game.fbs");
    CHECK(shell.out("ecsctl hash") == empty);
    CHECK(shell.out("ecsctl define game.fbs game.fbs") == planned);
    CHECK_THAT(planned, contains(R"({"component":"game.Position","new":true})"));
    CHECK_THAT(shell.out("ecsctl define game.fbs"), !contains("true"));

    const auto defined = shell.out("ecsctl hash");
    shell.folder.write("new.fbs", "namespace game;\ntable Fresh {}\nstruct Health { hp: int; }");
    CHECK_THAT(shell.refusal("ecsctl define new.fbs"), contains("1 new.fbs:3: game.Health is"));
    CHECK_THAT(shell.refusal("ecsctl define --dry-run new.fbs"), contains("1 new.fbs:3: "));
    shell.folder.write("bad.fbs", "table Fresh {}\nstruct {");
    CHECK_THAT(shell.refusal("ecsctl define bad.fbs"), contains("2 bad.fbs:2: "));
    CHECK(shell.out("ecsctl hash") == defined);

    shell.folder.write("ui.fbs", "namespace ui; struct Position { x: int; }");
    const auto shared = shell.run("ecsctl define ui.fbs");
    CHECK(shared.status == 0);
    CHECK_THAT(shared.err, contains("warning: Position already means game.Position"));
}

TEST_CASE("a described schema is accepted by flatc and gives a fresh world the same components") {
    const Shell shell;
    shell.out("ecsctl define game.fbs && ecsctl describe --fbs > world.fbs");
    shell.out(ECSD_FLATC " --cpp -I '" ECSD_SOURCE_DIR "/schema' world.fbs");

    const Shell fresh;
    fresh.out("ecsctl define " + (shell.folder.path() / "world.fbs").string());
    CHECK(fresh.out("ecsctl describe; ecsctl hash") == shell.out("ecsctl describe; ecsctl hash"));
    CHECK_THAT(read_file(ECSD_SOURCE_DIR "/docs/reference/cli.md"),
               contains('\n' + shell.out("ecsctl describe Allegiance") + '\n'));
}

TEST_CASE("the log filters and resumes and counts the lines that were missed") {
    const Shell shell({"--log-lines", "10", "--log-level", "warn", "--log-rate", "1000000"});
    shell.out(R"(for i in {1..14}; do ecsctl --as w$i log --level warn --write "line $i"; done
                 ecsctl log --level error --write last)");
    CHECK(shell.out("ecsctl log --from 2 | sed -n 1p") == R"({"missed":4})");
    CHECK_THAT(shell.out("ecsctl log --from 14 | sed -n 1p"),
               contains(R"({"line":14,"time":"2)") &&
                   contains(R"(Z","level":"warn","source":"w14","text":"line 14"})"));
    CHECK(shell.out("ecsctl log --tail 3 | grep -c line") == "3");
    CHECK(shell.out("ecsctl log --level ERROR | grep -c line") == "1");
}

TEST_CASE("following the log delivers each line at once and ends when its reader does") {
    const Shell shell;
    shell.out("ecsctl log --level error --write first");
    Process log(shell.command("ecsctl log --follow --level error | { read -r a; echo; head -1; }"));
    log.read_line();
    shell.out("ecsctl log --write unwanted && ecsctl log --level error --write second");
    const auto finished = log.wait();
    CHECK_THAT(finished.out, contains(R"("text":"second")"));
    CHECK(finished.status == 0);
}

TEST_CASE("following the log ends without reconnecting when the server stops") {
    Shell shell;
    Process log(shell.command("exec ecsctl log --follow"));
    log.read_line();
    shell.daemon.stop();
    const auto finished = log.wait();
    CHECK(finished.status == 3);
    CHECK_THAT(finished.err, !contains("reconnecting"));
}

TEST_CASE("stats counts entities by component and names its clients") {
    const Shell shell;
    shell.load_village();
    const auto stats = shell.out("ecsctl stats --as auditor");
    CHECK_THAT(stats, contains(R"("sequence":2,)") && contains(R"("entities":8,"table_count")"));
    CHECK_THAT(stats, contains(R"({"name":"game.Enemy","entities":3,)"));
    CHECK_THAT(stats, contains(R"({"components":["game.Position","game.Bounds","game.Static"],)"));
    CHECK_THAT(stats, contains(R"("name":"auditor")"));
}

TEST_CASE("a closed pipe ends output quietly and a full disk is an error") {
    const Shell shell;
    shell.out("ecsctl spawn --count 50000 > /dev/null");
    CHECK(shell.out("ecsctl export | head -1") == R"({"entity":"0v1","components":{}})");
    CHECK(shell.refusal("ecsctl export > /dev/full") ==
          "2 ecsctl: cannot write to standard output: No space left on device");
    CHECK_THAT(shell.refusal("ecsctl spawn > /dev/full"), contains("The change itself was made"));
}

}  // namespace ecsd::test::commands_test
