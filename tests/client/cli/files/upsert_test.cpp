// The command itself. What an upsert does is tested in upsert/.

#include <string>

#include "client/cli/pseudo_terminal.hpp"
#include "client/cli/realm.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"
#include "support/daemon/process.hpp"

namespace ecsd::test::upsert_test {

using Catch::Matchers::StartsWith;

TEST_CASE("an upsert from a pipe reports its differences and counts") {
    const Shell shell;
    define_realm(shell);
    shell.out(
        "ecsctl spawn --name ada --ttl 1h Account.id=7 Account.level=3 Email=$(printf a%.0s "
        "{1..99})");
    const auto long_email = std::string(80, 'a') + 'b';
    const std::string file =
        R"({"name":"eve","ttl":"2h","components":{"Account":{"id":7},"Score":{"xp":1},"Email":")" +
        long_email + "\"}}\n" + R"({"components":{"Account":{"id":8}}})";
    shell.folder.write("file", file);
    CHECK(
        shell.out("ecsctl import --upsert --key Account.id --omit Email --dry-run -", file) ==
        R"({"change":"set","line":1,"entity":"0v1","name":"ada","field":"@name","old":"ada","new":"eve"}
{"change":"set","line":1,"entity":"0v1","name":"ada","field":"Score","old":null,"new":{"xp":1}}
{"change":"add","line":2,"field":"Account.id","new":"8"}
{"added":1,"changed":1,"unchanged":0,"ttls_kept":1,"dry_run":true})");
    CHECK_THAT(on_terminal(shell, "ecsctl import --upsert --key Account --dry-run file"),
               contains("  …aaaaaaaaaaaab\"\n") && contains("never lengthens a life"));
    CHECK(shell.out("cat file | ecsctl import --upsert --key Account.id -") ==
          R"({"added":1,"changed":1,"unchanged":0,"ttls_kept":1})");
    CHECK_THAT(shell.out("ecsctl get eve"),
               contains(R"("entity":"0v1")") && contains(R"("level":3)"));
    CHECK(shell.out("ecsctl __complete 'ecsctl import --key ' '' | tail -n +3 | cut -f1 | xargs") ==
          "Spouse.of Account.id Seated.seat Email");
}

TEST_CASE("an upsert journals a sampled struct at once with --journal-all") {
    const TemporaryDirectory data;
    const Shell shell({"--data", data.path(), "--sync", "never"});
    shell.folder.write("moving.fbs", R"(include "ecsd.fbs";
        struct Position (ecsd_sampled: "1m") { x: float; y: float; })");
    shell.out("ecsctl define moving.fbs");
    shell.out("ecsctl spawn Position.x=1 Position.y=1.2345678e-7");
    const auto* file = "entity,Position.x,Position.y\n0v1,6,1.23457E-07\n";
    CHECK(shell.out("ecsctl import --upsert --same-world --journal-all --format csv -", file) ==
          R"({"added":0,"changed":1,"unchanged":0,"floats_kept":1})");
    CHECK_THAT(shell.out("ecsctl history 0v1 Position.x --format csv | cut -d, -f3,14"),
               contains("set,6.0"));
}

TEST_CASE("an upsert's refusals have their status and say that nothing was imported") {
    const Shell shell;
    define_realm(shell);
    shell.out("ecsctl spawn --name ada");
    const std::string file = R"({"name":"ada","components":{"Stats":{}}})";
    const auto refusal = [&](const std::string& flags, const std::string& input = "") {
        return shell.refusal("ecsctl import - " + flags, input);
    };
    CHECK(refusal("--key Email") == "2 ecsctl: --key needs --upsert");
    CHECK(refusal("--dry-run") == "2 ecsctl: --dry-run needs --upsert");
    CHECK(refusal("--same-world") == "2 ecsctl: --same-world needs --upsert");
    CHECK_THAT(refusal("--upsert --copy"), StartsWith("2 ecsctl: --copy"));
    CHECK_THAT(refusal("--upsert --key Score.xp"), StartsWith("2 ecsctl: --key: Score.xp is not"));
    CHECK_THAT(refusal("--upsert --key Email --omit Email"), contains("--omit leaves out the key"));
    CHECK_THAT(refusal("", R"({"name":"ada"})"), contains("Pass --upsert"));

    const auto dry = shell.run("ecsctl import --upsert --dry-run -", file);
    CHECK_THAT(dry.out, contains(R"("field":"Stats")") && !contains("dry_run"));
    CHECK_THAT(dry.err,
               contains("<stdin>:1: Stats.level is 0") && contains("Nothing was imported."));
    CHECK(dry.status == 1);
}

}  // namespace ecsd::test::upsert_test
