#include <chrono>
#include <csignal>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <unistd.h>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::token_test {

TEST_CASE("token add prints a token, of which the file keeps only the hash") {
    const Shell shell;
    // No server is asked, and the token that one would need may be the one that is being made.
    shell.out(R"(export ECSD_SERVER=unix:nowhere ECSD_TOKEN_FILE=map.token; set -e
        ecsctl token add access map --read Position,Health --read Enemy --may log,names > map.token
        ecsctl token add access mover --write 'Position, Velocity' > mover.token
        ecsctl token add access ops --write all --may all > ops.token)");
    CHECK(shell.out("grep -cxE '[0-9a-f]{32}' map.token; wc -l < map.token") == "1\n1");
    CHECK(shell.out("grep -c $(cat map.token) access; stat -c %a access") == "0\n600");
    CHECK_THAT(shell.out("grep $(printf %s $(cat map.token) | sha256sum | cut -c1-64) access"),
               contains(R"("name":"map")"));
    CHECK(shell.out("ecsctl __complete 'ecsctl token remove access m' '' | cut -f1 | xargs") ==
          "words m map mover");

    shell.out("ecsctl token remove access ops");
    CHECK(shell.out("ecsctl token list access") ==
          R"({"name":"map","read":["Position","Health","Enemy"],"write":[],"may":["names","log"]})"
          "\n"
          R"({"name":"mover","read":["Position","Velocity"],"write":["Position","Velocity"],)"
          R"("may":[]})");
}

TEST_CASE("a refused change to the access file changes nothing") {
    const Shell shell;
    shell.out("ecsctl token add access map --read all; cp access before; echo '{' > broken");
    const auto refusal = [&](const std::string& rest) {
        return shell.refusal("ecsctl token " + rest);
    };
    CHECK_THAT(refusal("add access map"), contains(R"(already a token named "map")"));
    CHECK_THAT(refusal("remove access mop"), contains(R"(Did you mean "map"?)"));
    CHECK_THAT(refusal("add new a --may spwan"), contains(R"(--may: "spwan" is not one of spawn)"));
    CHECK_THAT(refusal("add new a --read A --write B"), contains(R"(--write has "B" and --read)"));
    CHECK_THAT(refusal("add new"), contains("usage: ecsctl token add FILE NAME"));
    CHECK_THAT(refusal("remove access map --may log"), contains("only with `ecsctl token add`"));
    CHECK_THAT(refusal("remove new map"), contains("new: No such file"));
    CHECK_THAT(refusal("add broken a"), contains("broken:1: invalid JSON"));
    shell.out("mkfifo pipe");
    CHECK_THAT(refusal("list pipe"), contains("pipe is not a regular file"));
    CHECK(shell.out("cmp access before && test ! -e new && cat broken") == "{");
}

TEST_CASE("changes to the access file keep its link, owner and mode, and lose no other change") {
    const Shell shell;
    const std::string owner = ::geteuid() == 0 ? "12345:54321" : shell.out("stat -c %u:%g .");
    shell.out("mkdir etc; : > etc/real; ln -s etc/real access; chmod 640 etc/real; chown " + owner +
              " etc/real");
    shell.out("for n in $(seq 12); do ecsctl token add access t$n > /dev/null & done; wait");
    CHECK(shell.out("ecsctl token list etc/real | wc -l") == "12");
    CHECK(shell.out("test -L access && stat -c '%a %u:%g' etc/real") == "640 " + owner);
    CHECK(shell.out("ls -A etc") == "real");
}

/// A village whose daemon has an access file and a main token.
struct GuardedVillage {
    GuardedVillage() {
        add("ops", "--write all --may all");
        reload("tokens: 2");
        out("ops", "ecsctl define game.fbs; ecsctl import village.jsonl");
    }

    void add(const std::string& name, const std::string& flags) const {
        shell.out("ecsctl token add " + access + " " + name + " " + flags + " > " + name +
                  ".token");
    }

    static std::string as(const std::string& token) {
        return "export ECSD_TOKEN_FILE=" + token + ".token; ";
    }

    std::string out(const std::string& token, const std::string& script) const {
        return shell.out("set -e; " + as(token) + script);
    }

    /// Gives what the daemon logs, up to a line that has these words.
    std::string reload(const std::string& words) {
        Process& daemon = shell.daemon.process();
        const auto before = daemon.errors().size();
        daemon.signal(SIGHUP);
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
        while (daemon.errors().find(words, before) == std::string::npos) {
            INFO(daemon.errors());
            REQUIRE(std::chrono::steady_clock::now() < deadline);
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        return daemon.errors().substr(before);
    }

    TemporaryDirectory etc;
    std::string access = etc.write("access", "");
    Shell shell{{"--data", etc.path() / "world", "--sync", "never", "--access", access,
                 "--token-file", etc.write("main", "the-main-token-of-the-tests")}};
};

TEST_CASE("SIGHUP ends all that a token does if it has lost a right, and nothing else") {
    GuardedVillage village;
    for (const std::string name : {"removed", "replaced", "renamed", "widened"}) {
        village.add(name, "--read Health,Enemy --may names,history,log");
    }
    village.add("narrowed", "--read all --may names,history");
    village.reload("tokens: 7");
    const auto start = [&](const std::string& token, const std::string& command) {
        auto process = std::make_unique<Process>(
            village.shell.command(GuardedVillage::as(token) + "exec ecsctl " + command));
        INFO(token << ": " << command);
        REQUIRE(process->read_line());
        return process;
    };
    std::vector<std::pair<std::unique_ptr<Process>, std::string>> doomed;
    doomed.emplace_back(start("removed", "watch hero"), R"("removed" has been removed)");
    doomed.emplace_back(start("narrowed", "journal --follow --since 0"), "has lost some of its");
    doomed.emplace_back(start("replaced", "watch hero"), R"("replaced" has been removed)");
    doomed.emplace_back(start("renamed", "watch hero"), "has been renamed");
    const auto same = start("ops", "watch hero --show Health");
    const auto widened = start("widened", "watch hero --show Health");

    village.shell.out("cp " + village.access + " good; echo '{\"name\":' >> " + village.access);
    CHECK_THAT(village.reload("keeping the old tokens"), contains("access:7: invalid JSON"));
    village.out("removed", "ecsctl ping");

    village.shell.out(R"(sed -e /removed/d -e /replaced/d -e s/renamed/other/ \
        -e '/narrowed/s/"all"/["Health"]/' -e '/widened/s/"Enemy"/&,"Helth"/' good > )" +
                      village.access);
    village.add("replaced", "--read all --may all");
    CHECK_THAT(village.reload("does not have yet: Helth"), contains("connections ended: 4"));
    village.out("ops", "ecsctl set hero Health.hp=77");
    for (const auto& [process, words] : doomed) {
        const auto finished = process->wait();
        CHECK(finished.status == 1);
        CHECK_THAT(finished.err, contains(words));
        CHECK_THAT(finished.out, !contains(R"("hp":77)"));
    }
    for (Process* watcher : {same.get(), widened.get()}) {
        while (watcher->read_line().value().find(R"("hp":77)") == std::string::npos) {
        }
    }
    CHECK_THAT(village.shell.refusal(GuardedVillage::as("removed") + "ecsctl ping"),
               contains("not one that this server accepts"));
    CHECK_THAT(village.out("narrowed", "ecsctl get hero"),
               contains("Health") && !contains("Position"));
}

TEST_CASE("everyday commands work with a token that has few rights") {
    GuardedVillage village;
    village.out("ops", "ecsctl define trails.fbs; ecsctl set hero Inventory=[]");
    village.add("medic", "--read Position,Health,Inventory --write Health,Inventory");
    std::string many = "Health";
    for (int i = 0; i < 500; ++i) {
        many += ",Planned" + std::to_string(i);
    }
    village.add("planner", "--write " + many + " --may spawn,despawn,log");
    village.reload("tokens: 4");
    const auto printed = village.out("medic", R"(ecsctl ping; ecsctl describe; ecsctl get 0v1
        ecsctl query --with Health --order-by Health.hp; ecsctl aggregate 'sum(Health.hp)'
        ecsctl export; ecsctl export 0v1; ecsctl tree 0v1; ecsctl watch --updates 1; ecsctl ttl 0v1
        ecsctl set 0v1 Health='{"hp":41,"max":100}'; ecsctl push 0v1 Inventory 5; ecsctl pop 0v1 Inventory
        ecsctl update 0v1 'Health.hp += 1' --show Health; ecsctl __complete 'ecsctl get 0v1 ' '')");
    CHECK_THAT(printed, contains(R"("hp":42)") && !contains("hero") && !contains("Enemy"));
    CHECK_THAT(village.shell.refusal(GuardedVillage::as("medic") + "ecsctl stats"),
               contains("--may log"));

    CHECK_THAT(village.out("planner", R"(ecsctl export 0v1 | ecsctl import -; ecsctl stats
        ecsctl metrics; ecsctl log; ecsctl despawn $(ecsctl spawn Health.hp=1))"),
               contains("game.Health") && !contains("Position"));
}

TEST_CASE("an empty access file admits nobody, and a replay has the same tokens") {
    GuardedVillage village;
    const auto empty = village.etc.write("empty", "");
    const Shell closed({"--access", empty, "--insecure"});
    CHECK_THAT(closed.refusal("ecsctl ping"), contains("needs a token"));
    CHECK_THAT(closed.refusal("ECSD_TOKEN=any-token-at-all-will-do ecsctl ping"),
               contains("not one that this server accepts"));

    Process replay({"env", "ECSD_ACCESS=" + village.access, ECSD_PROGRAM, "replay",
                    village.etc.path() / "world", "--serve", "--listen", "127.0.0.1:0"});
    const auto line = replay.read_line().value();
    const auto count = "ecsctl query --count --server" + line.substr(line.rfind(' '));
    CHECK(village.out("ops", count) == "8");
    CHECK_THAT(village.shell.refusal(count), contains("needs a token"));
}

}  // namespace ecsd::test::token_test
