#include <filesystem>
#include <string>

#include "catch.hpp"
#include "shell.hpp"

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
    CHECK_THAT(shell.out("ecsctl mark start"), StartsWith(R"({"sequence":2,"time":"2)"));
    CHECK_THAT(shell.refusal("ecsctl mark start"), StartsWith("1 "));
    CHECK_THAT(shell.out("ecsctl despawn hero; ecsctl snapshot"), StartsWith(R"({"sequence":3,)"));
    shell.out("ecsctl mark --keep end");

    const auto stats = shell.out(R"(ecsctl stats | sed -E 's/"(oldest_)?time":"[^"]*",//g')");
    CHECK_THAT(stats, contains(R"("history":{"sync":"always",)"));
    CHECK_THAT(stats, contains(R"("snapshots":1,)"));
    CHECK_THAT(stats, contains(R"("oldest_sequence":0,"newest_sequence":3,"marks":[)"
                               R"({"label":"start","sequence":2,"kept":false},)"
                               R"({"label":"end","sequence":3,"kept":true}])"));
}

TEST_CASE("seek and step move a replayed world and show each writing command's note") {
    const JournaledShell setup;
    setup.shell.out(R"(set -e
        ecsctl define --note 1 game.fbs; ecsctl import --note 2 village.jsonl; ecsctl mark village
        ecsctl spawn --note 3 --name a; ecsctl set --note 4 a Enemy; ecsctl remove --note 5 a Enemy
        ecsctl rename --note 6 a b; ecsctl despawn --as reaper --note 7 b)");
    Process replay(
        {ECSD_PROGRAM, "replay", setup.data.path(), "--serve", "--listen", "127.0.0.1:0"});
    auto line = replay.read_line().value();
    while (!line.starts_with("listening on ")) {
        line = replay.read_line().value();
    }
    const auto there = "export ECSD_SERVER=" + line.substr(line.rfind(' ') + 1) + "; ";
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
