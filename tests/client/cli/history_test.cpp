#include <filesystem>
#include <string>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::history_test {

using Catch::Matchers::StartsWith;

struct JournaledShell {
    TemporaryDirectory data;
    Shell shell{{"--data", data.path()}};
};

TEST_CASE("a backup taken under writes opens as a new world with the hash of its moment") {
    const JournaledShell setup;
    const Shell& shell = setup.shell;
    shell.load_village();
    shell.folder.write("big.fbs", "struct Big { bytes: [ubyte:8000]; }");
    shell.out(R"(ecsctl define big.fbs
                 yes '{"components":{"Big":{}}}' | head -1500 > big.jsonl; ecsctl import big.jsonl
                 ecsctl mark --keep v1.0)");
    const auto report = shell.out(R"(
        until [ -e done ]; do ecsctl spawn Enemy; done > spawned &
        until [ -s spawned ]; do sleep 0.01; done
        ecsctl backup copy; status=$?; touch done; wait; exit $status)");
    REQUIRE_THAT(report, StartsWith(R"({"sequence":)"));
    const auto sequence = std::to_string(std::stoull(report.substr(report.find(':') + 1)));
    CHECK(shell.out("stat -c %a copy; stat -c %a copy/* | sort -u") == "700\n600");

    const Shell restored({"--data", shell.folder.path() / "copy"});
    const auto replayed = run({ECSD_PROGRAM, "replay", setup.data.path(), "--until", sequence});
    CHECK_THAT(replayed.out, contains(restored.out("ecsctl hash")));
    const std::string world_id = R"(ecsctl stats | grep -o '"world":"[^"]*"')";
    CHECK(restored.out(world_id) != shell.out(world_id));
}

TEST_CASE("a backup that fails leaves nothing behind and touches nothing that was there") {
    const JournaledShell setup;
    const Shell& shell = setup.shell;
    shell.load_village();
    shell.out(
        "mkdir empty full; touch full/mine; ecsctl spawn --count 100000 Position > /dev/null; "
        "ecsctl snapshot");
    CHECK_THAT(shell.refusal("ecsctl backup full"), StartsWith("2 ecsctl: full is not empty"));
    for (const std::string folder : {"new", "empty"}) {
        CHECK_THAT(shell.refusal("trap '' XFSZ; ulimit -f 1; ecsctl backup " + folder),
                   StartsWith("2 ecsctl: cannot write"));
    }
    CHECK(shell.out("test ! -e new && find empty full") == "empty\nfull\nfull/mine");
}

TEST_CASE("stats shows marks and snapshots and how far replay reaches") {
    const JournaledShell setup;
    const Shell& shell = setup.shell;
    shell.load_village();
    CHECK_THAT(shell.out("ecsctl mark start"), StartsWith(R"({"sequence":2,"time":"2)") &&
                                                   contains(R"(Z","label":"start","kept":false})"));
    CHECK_THAT(shell.refusal("ecsctl mark start"), StartsWith("1 "));
    CHECK_THAT(shell.out("ecsctl despawn hero; ecsctl snapshot"), StartsWith(R"({"sequence":3,)"));
    CHECK_THAT(shell.out("ecsctl mark --keep end"), contains(R"("kept":true})"));

    const auto stats = shell.out(R"(ecsctl stats | sed -E 's/"(oldest_)?time":"[^"]*",//g')");
    CHECK_THAT(stats, contains(R"("history":{"sync":"always",)"));
    CHECK_THAT(stats, contains(R"("snapshots":1,)"));
    CHECK_THAT(stats, contains(R"("oldest_sequence":0,"newest_sequence":3,"marks":[)"
                               R"({"label":"start","sequence":2,"kept":false},)"
                               R"({"label":"end","sequence":3,"kept":true}])"));
}

/// `ecsd replay --serve`, for a shell to talk to.
class Replay {
public:
    explicit Replay(const JournaledShell& setup)
        : process_(
              {ECSD_PROGRAM, "replay", setup.data.path(), "--serve", "--listen", "127.0.0.1:0"}) {
        auto line = process_.read_line().value();
        while (!line.starts_with("listening on ")) {
            line = process_.read_line().value();
        }
        there = "export ECSD_SERVER=" + line.substr(line.rfind(' ') + 1) + "; ";
    }

    /// The start of a script.
    std::string there;

private:
    Process process_;
};

TEST_CASE("seek and step move a replayed world and show each writing command's note") {
    const JournaledShell setup;
    setup.shell.out(R"(set -e
        ecsctl define --note 1 game.fbs; ecsctl import --note 2 village.jsonl; ecsctl mark village
        ecsctl --note 3 spawn --name a; ecsctl set --note 4 a Enemy; ecsctl remove --note 5 a Enemy
        ecsctl rename --note 6 a b; ecsctl despawn --as reaper --note 7 b)");
    const Replay replay(setup);
    const auto& there = replay.there;
    const auto out = [&](const std::string& script) { return setup.shell.out(there + script); };

    CHECK(out(R"(for move in 'seek 1' step step step step step step; do ecsctl $move; done |
                 grep -o '"note":".' | cut -c9 | xargs)") == "1 2 3 4 5 6 7");
    CHECK_THAT(out("ecsctl step 0"), contains(R"("client":"reaper")"));
    CHECK_THAT(out("ecsctl step -3"), StartsWith(R"({"sequence":4,)"));
    CHECK(out("ecsctl query --count") == "9");
    CHECK_THAT(out("ecsctl seek village"), StartsWith(R"({"sequence":2,)"));
    CHECK(out("ecsctl query --count") == "8");
    CHECK_THAT(setup.shell.refusal(there + "ecsctl step back"), StartsWith("2 "));
    CHECK_THAT(setup.shell.refusal(there + "ecsctl spawn"), StartsWith("1 "));
    CHECK_THAT(setup.shell.refusal(there + "ecsctl snapshot"), contains("--into"));
}

TEST_CASE("seek and step say what each request did in a bounded number of lines") {
    const JournaledShell setup;
    setup.shell.folder.write("a.fbs", "struct A { n: int; } table B {} table T { text: string; }");
    setup.shell.folder.write("next.fbs", "struct A { n: long; }");
    setup.shell.out(R"(set -e
        ecsctl define a.fbs; ecsctl spawn --count 1000 A.n=5 B; ecsctl set 7v1 T=$'\e[2J'
        ecsctl snapshot; ecsctl define --migrate next.fbs; ecsctl undefine --allow-loss B
        printf 'table C%d {}\n' {1..30} > many.fbs; ecsctl define many.fbs
        echo "struct Wide { $(printf 'field_%d: int; ' {1..200}) }" > wide.fbs
        ecsctl define wide.fbs)");
    const Replay replay(setup);
    const auto said = [&](const std::string& move) {
        return setup.shell.out(replay.there + "ecsctl " + move + " | jq -r '.commands[]'");
    };

    CHECK(said("seek 2") == R"(spawn   0v1..999v1 (1000 entities) A={"n":5} B)");
    CHECK(said("step") == R"(set     7v1 T={"text":"\u001b[2J"})");
    CHECK(said("step") == "redefine A {n: long}\n           widen n from int to long");
    CHECK(said("step") == "undefine B {}");
    CHECK(said("step 0") == "undefine B {}");
    CHECK_THAT(said("step"), contains("C24 {}\n... and 6 more") && !contains("C25"));
    const auto wide = said("step");
    CHECK(wide.size() == 1024);
    CHECK(wide.ends_with("..."));
    CHECK_THAT(said("seek 3"), StartsWith("set     7v1 T="));
    CHECK_THAT(said("step -2"), StartsWith("define  A {n: int}\n"));
}

TEST_CASE("a server that lacks a command says how to start one that has it") {
    const Shell shell;
    for (const std::string command : {"snapshot", "mark a", "backup copy"}) {
        CHECK(shell.refusal("ecsctl " + command) ==
              "1 ecsctl: this server writes no journal; that needs `ecsd --data DIR`");
    }
    CHECK_THAT(shell.refusal("ecsctl step"), contains("ecsd replay DIR --serve"));
    CHECK_THAT(shell.out("ecsctl stats"), contains(R"("history":null)"));
}

}  // namespace ecsd::test::history_test
