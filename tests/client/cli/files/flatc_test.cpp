#include <string>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::flatc_test {

TEST_CASE("flatc reads back unchanged what get prints for it") {
    const Shell shell;
    shell.folder.write("sprite.fbs",
                       R"(table Sprite { asset: ulong (hash: "fnv1a_64"); depth: float;
        extra: [ubyte] (flexbuffer); } struct Plain { n: int; } root_type Sprite;)");
    shell.out(R"(set -e; ecsctl define sprite.fbs
        ecsctl spawn --name a Sprite='{"asset":42,"depth":NaN,"extra":{"x":[1,2]}}' Plain
        ecsctl get --flatc a Sprite > a.json)");
    const std::string flatc = ECSD_FLATC;
    shell.out(flatc + " -b sprite.fbs a.json");
    shell.out(flatc + " -t --strict-json --raw-binary -o back sprite.fbs -- a.bin");
    shell.out(R"sh(ecsctl spawn --name b Sprite="$(cat back/a.json)")sh");
    CHECK(shell.out("ecsctl get --flatc b Sprite") ==
          R"({"asset":42,"depth":nan,"extra":{"x":[1,2]}})");
    CHECK_THAT(shell.refusal("ecsctl get --flatc a"), contains("one document"));
    CHECK_THAT(shell.refusal("ecsctl get --flatc a Plain"), contains("prints a document"));
}

TEST_CASE("a file in flatc's loose JSON is refused with the flag that mends it") {
    const Shell shell;
    shell.folder.write("t.fbs", "table T { n: int; }");
    shell.folder.write("t.json", "{\n  n: 1\n}\n");
    CHECK_THAT(shell.refusal(R"sh(ecsctl define t.fbs > out && ecsctl spawn T="$(cat t.json)")sh"),
               contains("--strict-json") && !contains("shell"));
}

TEST_CASE("a key that was stored as NaN stays readable, and cannot be written again") {
    const Shell shell;
    shell.folder.write("old.fbs", "struct S { n: float; } table T { v: [S]; }");
    shell.folder.write("new.fbs", "struct S { n: float (key); } table T { v: [S]; }");
    shell.out(R"(ecsctl define old.fbs && ecsctl spawn --name a T='{"v":[{"n":2},{"n":nan}]}')");
    shell.out("ecsctl define --migrate new.fbs");
    CHECK_THAT(shell.out("ecsctl get a T"), contains(R"([{"n":2.0},{"n":"NaN"}])"));
    CHECK_THAT(shell.refusal(R"(ecsctl set a T='{"v":[{"n":nan}]}')"), contains("cannot be NaN"));
}

TEST_CASE("a template cannot give a flexbuffer bytes that are not one") {
    const Shell shell;
    shell.folder.write("t.fbs", R"(include "ecsd.fbs"; table T { f: [ubyte] (flexbuffer); }
        table M (template) { t: T (init: '{"f":[1,2,3]}'); })");
    CHECK_THAT(shell.refusal("ecsctl define t.fbs"), contains("not a valid FlexBuffer"));
}

TEST_CASE("a define that brings a key says how to sort what is stored") {
    const Shell shell;
    shell.folder.write("old.fbs", "struct S { n: int; } table T { v: [S]; }");
    shell.folder.write("new.fbs", "struct S { n: int (key); } table T { v: [S]; }");
    shell.out(R"(ecsctl define old.fbs && ecsctl spawn --name a T='{"v":[{"n":2},{"n":1}]}')");
    const auto defined = shell.run("ecsctl define new.fbs");
    CHECK(defined.status == 0);
    CHECK_THAT(defined.err, contains("T gains a key") && contains("--migrate"));
    CHECK_THAT(shell.out("ecsctl describe S"), contains(R"("key":true)"));
    CHECK_THAT(shell.out("ecsctl define --migrate new.fbs"), contains("sort the stored vectors"));
    CHECK_THAT(shell.out("ecsctl define new.fbs && ecsctl get a"),
               contains(R"([{"n":1},{"n":2}])"));
}

TEST_CASE("a migration's plan lists what a template loses") {
    const Shell shell;
    shell.folder.write("old.fbs", R"(include "ecsd.fbs"; struct H { hp: int; }
        table Boss (template) { h: H (init: '{"hp":500}'); })");
    shell.folder.write("new.fbs", "struct H { hp: byte; }");
    shell.out("ecsctl define old.fbs");
    CHECK_THAT(shell.refusal("ecsctl define --migrate new.fbs"), contains("the template Boss"));
    CHECK_THAT(
        shell.out("ecsctl define --migrate --dry-run new.fbs"),
        contains(
            R"({"kind":"template_loss","template":"Boss","loss":"H.hp: 500 does not fit a byte"})"));
}

}  // namespace ecsd::test::flatc_test
