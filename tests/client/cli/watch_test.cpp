#include <csignal>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "client/cli/pseudo_terminal.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::watch_test {

using Catch::Matchers::StartsWith;

/// The lines of the next update, without the one that ends it.
std::string next_update(Process& watch, std::string* position = nullptr) {
    const std::string key = R"("position":")";
    std::string lines;
    auto line = watch.read_line().value();
    for (; line.find(key) == std::string::npos; line = watch.read_line().value()) {
        lines += (lines.empty() ? "" : "\n") + line;
    }
    if (position != nullptr) {
        const auto start = line.find(key) + key.size();
        *position = line.substr(start, line.rfind('"') - start);
    }
    return lines;
}

TEST_CASE("watch prints each event at once, and resumes from a position") {
    const Shell shell;
    shell.out("ecsctl define game.fbs; ecsctl spawn --name a Health.hp=1 Enemy");
    const std::string command = "exec ecsctl watch --with Health --show Health,Enemy --last-values";
    Process watch(shell.command(command));
    CHECK(next_update(watch) == R"({"event":"reset","sequence":2}
{"event":"added","sequence":2,"entity":"0v1","name":"a","components":{"game.Health":{"hp":1,"max":0},"game.Enemy":{}}})");
    shell.out("ecsctl remove a Enemy");
    CHECK(next_update(watch) ==
          R"({"event":"changed","sequence":3,"entity":"0v1","components":{"game.Enemy":null}})");
    shell.out("ecsctl rename a ''");
    std::string position;
    CHECK(next_update(watch, &position) ==
          R"({"event":"changed","sequence":4,"entity":"0v1","name":null,"components":{}})");
    watch.signal(SIGINT);
    const auto finished = watch.wait();
    CHECK((finished.status == 0 && finished.out.empty() && finished.err.empty()));

    shell.out("ecsctl despawn 0v1");
    Process resumed(shell.command(command + " --updates 1 --from " + position));
    CHECK(
        next_update(resumed) ==
        R"({"event":"removed","sequence":5,"reason":"despawned","entity":"0v1","components":{"game.Health":{"hp":1,"max":0}}})");
    CHECK(resumed.wait().status == 0);
}

TEST_CASE("a script can take one update a run, whatever ended the run before") {
    const Shell shell;
    shell.out("ecsctl define game.fbs; ecsctl spawn --name a Health; ecsctl spawn --name b Health");
    for (const std::string subject : {"--with Health", "a b", "0v1 1v1"}) {
        std::string position;
        const auto run = [&](const std::string& flags) {
            Process watch(
                shell.command(fmt::format("exec ecsctl watch --show Health {}{}", subject, flags)));
            const auto lines = next_update(watch, &position);
            CHECK(watch.wait().status == 0);
            return lines;
        };
        CHECK_THAT(run(" --updates 1"), contains("reset"));
        for (const std::string end : {" --updates 1", " --limit 1", " --updates 1"}) {
            shell.out("ecsctl update b 'Health.hp += 1'");
            CAPTURE(subject, end);
            CHECK_THAT(run(fmt::format("{} --from {}", end, position)),
                       StartsWith(R"({"event":"changed")") && !contains("0v1"));
        }

        // An update that is cut short has no position, so the next run gets all of it.
        shell.out("ecsctl update a b 'Health.hp += 1'");
        CHECK_THAT(shell.out(fmt::format("ecsctl watch --show Health {} --limit 1 --from {}",
                                         subject, position)),
                   StartsWith(R"({"event":"changed")") && !contains("position"));
        CHECK_THAT(run(" --updates 1 --from " + position),
                   StartsWith(R"({"event":"changed")") && contains("0v1") && contains("1v1"));
    }
}

TEST_CASE("watch takes entities, stops when asked, and refuses what makes no sense") {
    const Shell shell;
    shell.load_village();
    CHECK(shell.out("ecsctl watch --limit 2 | cut -d, -f1") ==
          "{\"event\":\"reset\"\n{\"event\":\"added\"\n{\"event\":\"added\"");
    CHECK(shell.out("ecsctl watch hero $(ecsctl spawn) --updates 1 | grep -c added") == "2");
    CHECK(shell.out("ecsctl watch --with Enemy --count --limit 1") ==
          shell.out("ecsctl query --with Enemy --count"));
    CHECK_THAT(shell.out("ecsctl watch | head -1"), contains("reset"));
    CHECK_THAT(shell.refusal("ecsctl watch nobody"), StartsWith("1 "));
    CHECK_THAT(shell.refusal("ecsctl watch --from 12"), StartsWith("2 ecsctl: --from takes"));
    CHECK_THAT(shell.refusal("ecsctl watch hero --where Enemy"), StartsWith("2 "));
}

TEST_CASE("an ordered watch prints its ranking whenever that changes") {
    const Shell shell;
    shell.out("ecsctl define game.fbs; for hp in 1 5 3; do ecsctl spawn Health.hp=$hp; done");
    const std::string command = "ecsctl watch --with Health --order-by 'Health.hp desc' --limit 2";
    CHECK_THAT(on_terminal(shell, command + " --updates 1"), contains("ranking    1v1 2v1\n"));
    Process watch(shell.command("exec " + command));
    CHECK_THAT(next_update(watch),
               contains(R"({"event":"ranking","sequence":4,"entities":["1v1","2v1"]})"));
    shell.out("ecsctl set 1v1 Health.hp=6");
    CHECK_THAT(next_update(watch), contains("changed") && !contains("ranking"));
    shell.out("ecsctl set 0v1 Health.hp=9");
    CHECK_THAT(next_update(watch),
               contains(R"("unmatched","entity":"2v1")") && contains(R"(["0v1","1v1"])"));
    CHECK_THAT(shell.refusal("ecsctl watch --order-by Health.hp"),
               StartsWith("2 ecsctl: with --order-by"));

    CHECK_THAT(shell.out("ecsctl stats"),
               contains(R"("watch_updates":4,"shared_watch_updates":0,"watch_rounds_ns":{)"));
    CHECK_THAT(on_terminal(shell, "ecsctl stats"), contains("4 (shared: 0)\nWatch rounds "));
    CHECK_THAT(shell.out("ecsctl metrics"),
               contains("\necsd_watch_updates_total 4\n") &&
                   contains("ecsd_watch_round_duration_seconds histogram"));
}

TEST_CASE("a region follows its centre, and lines of input give it another") {
    const Shell shell;
    shell.out(R"(ecsctl define game.fbs; mkfifo lines; ecsctl spawn --name hero Position
                 ecsctl spawn --name far Position.x=500; ecsctl spawn Position.x=250)");
    const std::string command =
        "ecsctl watch --where 'distance(Position, $me->Position) < $r' "
        "--param me=hero --param r=100 --read-params";
    Process watch(shell.command("exec " + command + " <> lines"));
    CHECK_THAT(next_update(watch), contains("0v1") && !contains("1v1") && !contains("2v1"));
    shell.out("ecsctl set hero Position.x=200");
    CHECK_THAT(next_update(watch), contains(R"("added","sequence":5,"entity":"2v1")"));
    shell.out(R"(echo $'me=far\nr=260' > lines)");
    std::string position;
    CHECK_THAT(next_update(watch, &position),
               StartsWith(R"({"event":"params","sequence":5,"params":{"me":"far","r":"260"}})") &&
                   contains(R"("unmatched","entity":"0v1")") && contains("1v1") &&
                   !contains("2v1"));
    shell.out("echo me=nobody > lines");
    const auto finished = watch.wait();
    CHECK(finished.status == 1);
    CHECK_THAT(finished.err, contains("line 3 of standard input") && contains("nobody"));
    CHECK_THAT(shell.out("ecsctl watch --where 'distance(Position, $me->Position) < $r' "
                         "--param me=far --param r=260 --updates 1 --from " +
                         position),
               StartsWith(R"({"event":"position")"));

    CHECK_THAT(shell.out(command + " --updates 2", "r=400"), contains("1v1"));
    const auto refusal = [&](const std::string& input) {
        return shell.refusal(command + " > /dev/null", input);
    };
    CHECK_THAT(refusal("\nyou=far\n"),
               StartsWith("2 ecsctl: line 2 of standard input: no --param"));
    CHECK_THAT(refusal("far\n"), contains("expected NAME=VALUE"));
    CHECK_THAT(refusal(std::string(2'000'000, 'r')), contains("longer than"));
    CHECK_THAT(shell.refusal("ecsctl watch --read-params"), StartsWith("2 "));
}

TEST_CASE("watch starts afresh when the server comes back with another world") {
    const TemporaryDirectory folder;
    const std::string address = "unix:" + (folder.path() / "socket").string();
    std::optional<Shell> shell(std::in_place, std::vector<std::string>{"--listen", address});
    shell->load_village();
    Process watch(shell->command("exec ecsctl watch --count --with Health --server " + address));
    CHECK(watch.read_line() == shell->out("ecsctl query --count --with Health"));
    shell.emplace(std::vector<std::string>{"--listen", address});
    shell->out("ecsctl define game.fbs; ecsctl spawn --count 77 Health");
    const auto line = watch.read_line();
    CHECK((line == "0" ? watch.read_line() : line) == "77");
    CHECK_THAT(watch.errors(), contains("starting afresh"));
}

}  // namespace ecsd::test::watch_test
