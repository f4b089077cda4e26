#include <string>

#include <fmt/format.h>

#include "client/cli/pseudo_terminal.hpp"
#include "client/cli/realm.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::rules_test {

using Catch::Matchers::EndsWith;
using Catch::Matchers::StartsWith;

struct Realm : Shell {
    Realm() {
        define_realm(*this);
        spawn_ada(*this);
    }
};

TEST_CASE("tree shows each dependent once under the entity that would take it along") {
    const Realm shell;
    shell.out(R"(ecsctl set ada Inside={} Inside.parent=3v1; ecsctl set 3v1 'Needs=["4v1"]'
                 ecsctl spawn Target.entity=ada; ecsctl rename 4v1 $'a\xe2\x80\xaeb')");
    CHECK(on_terminal(shell, "ecsctl tree ada") == R"(1v1 "ada"  Inside Member Account Email
├─ 2v1 "bag"  Inside
│  └─ 3v1  Inside Needs Target
└─ 4v1 "a\u202eb"  Needs Target
(4 entities)
)");
    CHECK(shell.out("ecsctl tree bag | head -2") ==
          R"({"entity":"2v1","name":"bag","depth":0,"has":["Inside"]}
{"entity":"3v1","depth":1,"parent":"2v1","relation":"Inside.parent","has":["Inside","Needs","Target"]})");
    CHECK_THAT(shell.refusal("ecsctl tree nobody"), StartsWith("1 "));
}

TEST_CASE("tree indents a long chain only so far") {
    const Shell shell;
    define_realm(shell);
    std::string file = R"({"entity":"0v1","name":"top"})";
    for (int i = 1; i < 100'000; ++i) {
        file += fmt::format(R"({{"entity":"{}v1","components":{{"Inside":{{"parent":"{}v1"}}}}}})",
                            i, i - 1);
    }
    shell.out("ecsctl import -", file);
    CHECK_THAT(on_terminal(shell, "ecsctl tree top"),
               EndsWith('\n' + std::string(48, ' ') +
                        "(depth 99999, under 99998v1) 99999v1  Inside\n(100,000 entities)\n"));
}

TEST_CASE("bounds judge what the values of one command add up to, whatever stands between") {
    const Shell shell;
    shell.folder.write("two.fbs", R"(include "ecsd.fbs";
        struct Two { a: int (ecsd_min: "1"); b: int (ecsd_min: "1"); }
        table F (collection: "list") { all: [int]; })");
    shell.out("ecsctl define two.fbs; ecsctl spawn --name h 'F=[]' F+=1 Two.a=1 F+=2 Two.b=1");
    shell.out("ecsctl set h F+=3 'Two={}' Two.a=2 'F=[4]' F+=5 Two.b=3");
    CHECK_THAT(shell.out("ecsctl get h"), contains(R"("Two":{"a":2,"b":3})") && contains("[4,5]"));
    CHECK_THAT(shell.refusal("ecsctl set h Two.a=5 F+=6 Two.b=0"), StartsWith("1 "));
}

TEST_CASE("a broken rule is a refusal with its own code") {
    const Realm shell;
    const auto code = [&](const std::string& command) {
        const auto refusal = shell.refusal("ecsctl --json " + command);
        return refusal.substr(0, refusal.find(','));
    };
    CHECK(code("spawn Account.id=7") == R"(1 {"error":"duplicate_key")");
    CHECK(code("spawn Stats") == R"(1 {"error":"out_of_bounds")");
    CHECK(code("set bag Inside.parent=99v1") == R"(1 {"error":"dangling_reference")");
    shell.out("ecsctl remove 4v1 Needs");
    CHECK(code("despawn guild") == R"(1 {"error":"still_referenced")");
}

TEST_CASE("despawn takes a parent and its child in any mix of names and handles") {
    const std::string both = GENERATE("1v1 bag", "ada 2v1", "bag 1v1", "ada bag", "1v1 2v1");
    const Realm shell;
    CHECK(shell.out("ecsctl despawn " + both + " && ecsctl query --count") == "1");
}

TEST_CASE("an update that searches takes its entities all by handle or all by name") {
    const Realm shell;
    shell.out("ecsctl set ada Place={} Target={} Email=x; ecsctl set bag Place={} Target={}");
    for (const std::string assignment :
         {"Target.entity = NEAREST (Place, 5)",
          "Target.entity = nearest(Place, 5, under(Inside.parent, 1v1))"}) {
        CHECK_THAT(shell.refusal(fmt::format("ecsctl update ada 2v1 '{}'", assignment)),
                   StartsWith("2 ") && contains("all by handle or all by name"));
    }
    CHECK(shell.out("ecsctl update ada bag 'Target.entity = nearest(Place, 5)'") ==
          R"({"updated":2})");
    shell.out("ecsctl spawn --name 'under(a->b)'");
    CHECK(shell.out(R"x(ecsctl update ada 2v1 'Target.entity = "under(a->b)"')x") ==
          R"({"updated":2})");
}

TEST_CASE("watch says which entity a cascade came from") {
    const Realm shell;
    const PseudoTerminal terminal(80);
    const std::string command = "exec ecsctl watch --with Inside --updates 2";
    const Process text(shell.command(terminal.showing(command)));
    Process json(shell.command(command));
    terminal.read("position");
    json.read_line().value();
    shell.out("ecsctl despawn bag");
    CHECK_THAT(terminal.read(),
               contains("despawned  2v1\n") && contains("despawned  3v1  (cascade from 2v1)\n"));
    CHECK_THAT(json.wait().out,
               contains(R"("reason":"despawned","entity":"2v1")") &&
                   contains(R"("reason":"despawned","cascade_from":"2v1","entity":"3v1")"));
}

TEST_CASE("stats and metrics list the indexes") {
    const Realm shell;
    CHECK_THAT(shell.out("ecsctl stats"),
               contains(R"("indexes":[{"name":"Place","kind":"spatial","entries":0,"bytes":0},)"
                        R"({"name":"Inside.parent","kind":"relation","entries":2,"bytes":)"));
    CHECK_THAT(on_terminal(shell, "ecsctl stats"),
               contains("\nAccount.id     unique          1  "));
    CHECK_THAT(shell.out("ecsctl metrics"),
               contains("\necsd_index_entries{index=\"Inside.parent\",kind=\"relation\"} 2\n") &&
                   contains("\necsd_index_bytes{index=\"Score.xp\",kind=\"ordered\"} "));
}

TEST_CASE("describe gives back a schema with the same rules") {
    const Shell shell;
    const Shell other;
    define_realm(shell);
    const auto printed = shell.out("ecsctl describe --fbs");
    other.out("cat > again.fbs; ecsctl define again.fbs", printed);
    const auto described = other.out("ecsctl describe | sort");
    CHECK(described == shell.out("ecsctl describe | sort"));
    for (const std::string name : {"relation", "unique", "index", "spatial", "min", "max"}) {
        CHECK_THAT(described, contains("\"ecsd_" + name));
    }
}

TEST_CASE("a migration lists the rules that change and the stale references that it clears") {
    const Realm shell;
    shell.out(R"(ecsctl set ada Seen={} Seen.entity=3v1; ecsctl despawn 3v1
        sed -e '/Seen/s/Handle/Handle (ecsd_relation: "clear")/; s/ (ecsd_index)//; s/"0.5"/"2"/' \
            realm.fbs > next.fbs)");
    CHECK(on_terminal(shell, "ecsctl define --migrate --dry-run next.fbs") ==
          R"(COMPONENT  ENTITIES  CHANGE
Seen              0  put (ecsd_relation: "clear") on entity
Score             0  take (ecsd_index) off xp
Stats             0  take (ecsd_max: "0.5") off shares
Stats             0  put (ecsd_max: "2") on shares
Seen              1  clear the stale references in Seen.entity
1 entity would lose data in Seen, namely 1v1 ("ada"): Seen.entity points at 3v1, which is not alive, and would be cleared
This was a dry run: nothing has changed.
)");
    CHECK_THAT(shell.refusal("ecsctl define next.fbs"), StartsWith("1 ") && contains("--migrate"));
    CHECK_THAT(shell.refusal("ecsctl define --migrate next.fbs"),
               StartsWith("1 ") && contains("--allow-loss"));
    CHECK_THAT(shell.out("ecsctl define --migrate --allow-loss next.fbs"),
               contains(R"({"kind":"loss","component":"Seen","lossy_entities":1,"entity":"1v1")"));
    CHECK_THAT(shell.out("ecsctl get ada Seen"), contains(R"({"entity":null})"));
}

}  // namespace ecsd::test::rules_test
