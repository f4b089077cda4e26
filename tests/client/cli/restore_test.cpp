#include <string>
#include <vector>

#include "client/cli/pseudo_terminal.hpp"
#include "client/cli/realm.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::restore_test {

using Catch::Matchers::StartsWith;

constexpr const char* without_times = R"( | sed -E 's/20[0-9-]+T[0-9:.]+Z/TIME/')";

/// The realm of `spawn_ada`, with the label `calm` at sequence 6.
struct MarkedRealm {
    explicit MarkedRealm(std::vector<std::string> flags = {})
        : shell((flags.insert(flags.end(), {"--data", data.path()}), flags)) {
        define_realm(shell);
        spawn_ada(shell);
        shell.out("ecsctl mark --keep calm");
    }

    TemporaryDirectory data;
    Shell shell;
};

TEST_CASE("restore shows its plan on a terminal, reports in JSON, and is journaled and watched") {
    const MarkedRealm realm;
    const Shell& shell = realm.shell;
    shell.out("ecsctl set 3v1 Inside.parent=guild; ecsctl despawn ada");
    CHECK_THAT(on_terminal(shell, "ecsctl restore ada --at calm --dry-run"),
               StartsWith(R"(OUTCOME    THEN  NOW  NAME  DETAILS
revived    1v1   -    ada
revived    2v1   -    bag
revived    4v1   -
elsewhere  3v1   3v1        left in 0v1 "guild"
Would restore 3 entities to sequence 6, )") &&
                   contains("\n1 entity changed hands; --take-back restores it too.\n"));

    const auto report = shell.out(R"(ecsctl watch --with Account --updates 2 > watched &
        until [ -s watched ]; do sleep 0.01; done
        ecsctl restore ada --at calm --as support --note 'ticket 7')" +
                                  std::string(without_times) + "; wait");
    CHECK(report == R"({"sequence":6,"time":"TIME","dry_run":false,"entities":[)"
                    R"({"outcome":"revived","past":"1v1","present":"1v3","name":"ada"},)"
                    R"({"outcome":"revived","past":"2v1","present":"2v3","name":"bag"},)"
                    R"({"outcome":"revived","past":"4v1","present":"4v3"},)"
                    R"({"outcome":"elsewhere","past":"3v1","present":"3v1",)"
                    R"("holders":[{"entity":"0v1","name":"guild"}]}],"remarks":[],"unlisted":0})");
    CHECK_THAT(shell.out("cat watched"), contains(R"("entity":"1v3")"));
    CHECK_THAT(shell.out("ecsctl journal --client support"),
               contains("ticket 7") && contains(R"("was":"1v1")"));
    CHECK_THAT(run({ECSD_PROGRAM, "replay", realm.data.path()}).out,
               contains(shell.out("ecsctl hash")));
}

TEST_CASE("restores that race for one dead entity bring it back once") {
    const MarkedRealm realm;
    const auto counts = realm.shell.out(R"(ecsctl despawn bag
        for i in 1 2 3 4; do ecsctl restore 2v1 --at calm >> reports & done; wait
        wc -l < reports; grep -c revived reports; ecsctl query --with Inside | wc -l)");
    CHECK(counts == "4\n1\n2");
}

TEST_CASE("restore refuses a kept moment beyond pruned history, and unmark drops that moment") {
    const MarkedRealm realm({"--retain-age", "1us"});
    const Shell& shell = realm.shell;
    shell.out("for i in 1 2 3; do ecsctl spawn; ecsctl snapshot; done; until [ ! -e '" +
              realm.data.path().string() + "'/journal-*00 ]; do sleep 0.01; done");
    CHECK_THAT(shell.refusal("ecsctl restore ada --at calm"),
               contains("sequence 6 is kept, but the changes after it are in pruned history"));
    for (const std::string command : {"restore", "get"}) {
        CHECK_THAT(shell.refusal("ecsctl " + command + " ada --at 5"),
                   StartsWith("1 ") && contains("is in pruned history"));
    }
    CHECK(shell.out(std::string("ecsctl unmark calm") + without_times) ==
          R"({"sequence":6,"time":"TIME","label":"calm"})");
    CHECK_THAT(shell.refusal("ecsctl restore ada --at calm"), contains("no mark has the label"));
    CHECK_THAT(shell.out("ecsctl journal 2>&1 | cat"), contains(R"("unmark")"));
}

TEST_CASE("restore and unmark need a journal and the main token") {
    const Shell in_memory;
    CHECK_THAT(in_memory.refusal("ecsctl restore ada --at 1"), contains("ecsd --data DIR"));
    CHECK_THAT(in_memory.refusal("ecsctl restore ada"), StartsWith("2 ecsctl: restore needs --at"));

    const TemporaryDirectory keys;
    keys.write("main", "a-main-token-for-this-test");
    keys.write("read", "a-read-token-for-this-test");
    const Shell shell({"--data", keys.path() / "world", "--token-file", keys.path() / "main",
                       "--read-token-file", keys.path() / "read"});
    const std::string as_reader = "ecsctl --token-file " + (keys.path() / "read").string();
    for (const char* command :
         {" restore ada --at 0", " restore ada --at 0 --dry-run", " unmark a"}) {
        CHECK_THAT(shell.refusal(as_reader + command), contains("has the read-only token"));
    }
}

}  // namespace ecsd::test::restore_test
