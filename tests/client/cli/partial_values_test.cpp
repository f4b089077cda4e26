#include <array>
#include <initializer_list>
#include <string>

#include "client/cli/relay.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::partial_values_test {

using Catch::Matchers::StartsWith;

/// The operands that a refusal shows after these words.
std::string advice(const std::string& refusal, const std::string& after) {
    const auto start = refusal.find(", write ", refusal.find(after)) + 8;
    return refusal.substr(start, refusal.find(". To ", start) - start);
}

TEST_CASE("set refuses to wipe what a struct omits, and both of its suggestions work") {
    const Shell shell;
    shell.out("ecsctl define trails.fbs; ecsctl spawn --name a");
    struct Case {
        std::string before;
        std::string partial;
        std::string kept;
        std::string zeroed;
    };
    for (const auto& [before, partial, kept, zeroed] : std::initializer_list<Case>{
             {R"(Health='{"hp":1,"max":9}')", R"(Health='{"hp":3}')", R"({"hp":3,"max":9})",
              R"({"hp":3,"max":0})"},
             {"Bounds={} Bounds.min.y=NaN", R"(Bounds='{"min":{"x":1},"max":{}}')",
              R"("min":{"x":1.0,"y":"NaN")", R"("min":{"x":1.0,"y":0.0)"},
             {"Bounds={} Bounds.max.z=2", R"(Bounds.max='{"X":1}')", R"("y":0.0,"z":2.0})",
              R"("max":{"x":1.0,"y":0.0,"z":0.0})"},
             {"Allegiance={} Allegiance.hostile=true", R"(Allegiance='{"faction":"Raiders"}')",
              R"("Raiders","hostile":true)", R"("Raiders","hostile":false)"},
             {R"(TrailList='[{},{"y":7}]')", R"('TrailList[-1]={"x":1}')", R"({"x":1.0,"y":7.0)",
              R"({"x":1.0,"y":0.0)"}}) {
        CAPTURE(partial);
        const auto hash = shell.out("ecsctl set a " + before + "; ecsctl hash");
        const auto refusal = shell.refusal("ecsctl set a " + partial);
        CHECK_THAT(refusal, StartsWith("2 ") && contains(" omits "));
        CHECK(shell.out("ecsctl hash") == hash);
        CHECK_THAT(shell.out("ecsctl set a " + advice(refusal, "To keep") + "; ecsctl get a"),
                   contains(kept));
        CHECK_THAT(shell.out("ecsctl set a " + advice(refusal, "To overwrite") + "; ecsctl get a"),
                   contains(zeroed));
        shell.out("ecsctl set a " + partial);
    }
}

TEST_CASE("a partial struct is set where nothing would be lost") {
    const Shell shell;
    shell.out(R"(ecsctl define trails.fbs; ecsctl spawn --name a Health='{"hp":1,"max":9}')");
    const auto after = [&](const std::string& values) {
        return shell.out("ecsctl set a Health.max=9; ecsctl set a " + values + "; ecsctl get a");
    };
    CHECK_THAT(after("Health={}"), contains(R"({"hp":0,"max":0})"));
    CHECK_THAT(after(R"(Health={} Health='{"hp":3}')"), contains(R"({"hp":3,"max":0})"));
    CHECK_THAT(after(R"(Health='{"hp":4}' Health.max=5)"), contains(R"({"hp":4,"max":5})"));
    CHECK_THAT(after(R"(Position='{"x":1,"y":-0.0}')"), contains(R"("x":1.0,"y":-0.0)"));
    CHECK_THAT(after(R"(Position='{"x":2}')"), contains(R"("x":2.0,"y":0.0)"));
    CHECK_THAT(shell.out(R"(ecsctl set --skip nobody Health='{"hp":3}')"),
               contains("unknown_name"));
    CHECK_THAT(shell.refusal(R"(ecsctl set a Health='{"hp":3}' --if 'Health.hp == 77')"),
               StartsWith("1 "));
    CHECK_THAT(shell.refusal(R"(ecsctl set a 'TrailList[0]={"x":1}')"), StartsWith("1 "));
}

TEST_CASE("every type of omitted field can be guarded, however many there are") {
    const Shell shell;
    shell.folder.write("wide.fbs", R"(include "ecsd.fbs";
        enum Side : ubyte { Left, Right }
        struct Wide { n: int; side: Side; on: bool; to: ecsd_types.Handle; id: ulong; f: double;
                      many: [ubyte:9000]; }
        table Wides (collection: "list") { all: [Wide]; })");
    shell.out(R"(ecsctl define wide.fbs; ecsctl spawn --name a Wide
        ecsctl set a Wide='{"n":1}'; ecsctl set a 'Wide.many[8999]=1'
        given='{"n":-1,"side":"Right","on":true,"to":"a","id":"18446744073709551615","f":"NaN"}'
        ecsctl push a Wides "$given"; ecsctl set a "Wides[0]=${given/NaN/-Infinity}"
        ecsctl set a "Wides[0]=$given")");
    CHECK_THAT(
        shell.refusal(R"(ecsctl set a Wide='{"n":2}')"),
        contains("omits Wide.many[8999], which is 1") && contains("put Wide='{}' before it"));
}

TEST_CASE("no value wipes an earlier one of its command, or a template's") {
    const Shell shell;
    shell.folder.write("box.fbs", R"(include "trails.fbs";
        table Box (template) { bounds: game.Bounds (init: "{\"min\":{\"y\":5}}"); })");
    shell.out("ecsctl define box.fbs; ecsctl spawn --name a");
    for (const std::string command : {"spawn", "set a"}) {
        CHECK_THAT(
            shell.refusal("ecsctl " + command + R"( Health={} Health.max=5 Health='{"hp":3}')"),
            contains("omits Health.max, which is 5"));
        CHECK_THAT(
            shell.refusal("ecsctl " + command + R"( TrailList+='{"y":1}' 'TrailList[0]={"x":1}')"),
            contains("give every field"));
    }
    CHECK_THAT(shell.out(R"(ecsctl get $(ecsctl spawn --template Box Bounds.min='{"x":1}'))"),
               contains(R"("min":{"x":1.0,"y":5.0)"));
}

TEST_CASE("an omitted field that another client sets just before the write is not wiped") {
    const Shell shell;
    shell.out("ecsctl define trails.fbs; ecsctl spawn --name a Health TrailList=[{}]");
    for (const auto& [name, ours, theirs] :
         {std::array{"struct", R"(Health='{"hp":3}')", "Health.max=9"},
          std::array{"element", R"('TrailList[0]={"x":3}')", R"('TrailList[0]={"y":9}')"}}) {
        const auto path = (shell.folder.path() / name).string();
        Relay relay(path, shell.daemon.address());
        Process set(shell.command("exec ecsctl --server unix:" + path + " set a " + ours));
        std::string hash;
        relay.pass_with_pause_before_set(
            [&] { hash = shell.out(std::string("ecsctl set a ") + theirs + "; ecsctl hash"); });
        const auto finished = set.wait();
        CHECK(finished.status == 2);
        CHECK_THAT(finished.err, contains("which is 9"));
        CHECK(shell.out("ecsctl hash") == hash);
    }
}

}  // namespace ecsd::test::partial_values_test
