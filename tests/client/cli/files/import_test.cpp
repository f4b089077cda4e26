#include <string>

#include <fmt/format.h>

#include "client/cli/sample_files.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::import_test {

std::string hash_after_importing(const std::string& text) {
    const Shell shell;
    return shell.out("ecsctl define game.fbs > out && ecsctl import - > out && ecsctl hash", text);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string target_of(const std::string& name, const std::string& target) {
    return fmt::format(R"({{"name":"{}","components":{{"Target":{{"entity":"{}"}}}}}})", name,
                       target);
}

TEST_CASE("a file imports the same however it was saved or typed") {
    const auto clean = read_sample("village.jsonl");
    const auto expected = hash_after_importing(clean);
    const auto array = "[" + replaced(clean, "\n{", ",{") + "]";

    CHECK(hash_after_importing(as_saved_on_windows(replaced(clean, "\n", "\n\n"))) == expected);
    CHECK(hash_after_importing(array) == expected);
    CHECK(hash_after_importing(replaced(array, ",", ",\n  ")) == expected);
    CHECK(hash_after_importing(replaced(clean, ",", ",\n  ")) == expected);
    CHECK(hash_after_importing(replaced(replaced(clean, "Health", "HEALTH"), "name", "Name")) ==
          expected);
    CHECK(hash_after_importing(replaced(clean, ":60", ":60.0")) == expected);
    CHECK(hash_after_importing(replaced(clean, ":60", ":61")) != expected);
}

TEST_CASE("references by name and by handle follow their entities in either direction") {
    const Shell shell;
    shell.out("ecsctl spawn --count 5");
    shell.load_village();
    const auto aiming_at = [&](const std::string& name) {
        return shell.out(fmt::format(R"(ecsctl query --where 'Target.entity == "{}"')", name));
    };
    CHECK_THAT(aiming_at("raider chief"), contains(R"("name":"hero")") && contains(R"("x":19.0)"));
    CHECK_THAT(aiming_at("hero"), contains(R"("name":"raider chief")"));
    CHECK_THAT(aiming_at("barn"), contains(R"("hp":8,)"));
}

TEST_CASE("references hold across blocks and inside nested arrays") {
    const Shell shell;
    shell.folder.write("s.fbs", R"(include "ecsd.fbs"; table Odd {}
        struct Link { weight: byte; to: [ecsd_types.Handle:2]; }
        struct Node { id: int; links: [Link:2]; })");
    constexpr int count = 40'000;
    std::string file;
    for (int i = 0; i < count; ++i) {
        file += fmt::format(R"({{"entity":"{0}v9","name":"n{0}","components":{{{1}"Node":)"
                            R"({{"id":{0},"links":[{{}},{{"to":["n{2}","{2}v9"]}}]}}}}}})",
                            i, i % 2 == 1 ? R"("Odd":{},)" : "", count - 1 - i);
    }
    shell.out("ecsctl define s.fbs && ecsctl import -", file);
    for (const int i : {0, 1, 20'000, 32'768, count - 1}) {
        const auto where = fmt::format(
            R"(Node.links[1].to[0] == "n{0}" and Node.links[1].to[1] == "n{0}" and Node.id == {1})",
            count - 1 - i, i);
        CHECK(shell.out(fmt::format("ecsctl query --count --where '{}'", where)) == "1");
    }
}

constexpr const char* linked_schema = R"(include "ecsd.fbs";
    struct Link { weight: byte; to: ecsd_types.Handle; }
    table Links (collection: "array_ring", capacity: "4") { all: [Link]; }
    table Friends (collection: "fixed_list", capacity: "4") { all: [ecsd_types.Handle]; }
    table Big (collection: "queue") { all: [Wide]; }
    struct Wide (force_align: 32) { to: ecsd_types.Handle; pad: [long:8]; }
    table Note { text: string; }
    table Quest { title: string; giver: ecsd_types.Handle; next: [Quest]; })";

TEST_CASE("references in collections and documents follow their entities through an export") {
    const Shell shell;
    const Shell fresh;
    const auto schema = shell.folder.write("s.fbs", linked_schema);
    shell.out("ecsctl define s.fbs && ecsctl spawn --count 5 && ecsctl despawn {0..4}v1");
    const std::string file = R"({"name":"a","components":{"Note":"gone \"é\"",
        "Links":{"all":[{"to":"7v7"},{"weight":1,"to":"gone"}],"capacity":3},"Friends":["b","a"],
        "Quest":{"giver":"gone","next":[{"title":"x","giver":"7v7"}]}}}
        {"name":"gone"} {"entity":"7v7","name":"b","components":{"Links":[]}})";
    shell.out("ecsctl import - && ecsctl despawn gone", file);
    fresh.out("ecsctl define " + schema + " && ecsctl import -", shell.out("ecsctl export"));

    // In place of each live handle, its entity's name.
    const auto* by_name = R"sh(h() { ecsctl get $1 | cut -d'"' -f4; }
        { ecsctl get a Links Friends Note Quest; ecsctl get b Links; } |
        sed "s/\"$(h a)\"/A/g; s/\"$(h b)\"/B/g")sh";
    CHECK(fresh.out(by_name) ==
          R"({"entity":A,"name":"a","components":{)"
          R"("Links":{"all":[{"weight":0,"to":B},{"weight":1,"to":null}],"capacity":3},)"
          R"("Friends":{"all":[B,A]},"Note":{"text":"gone \"é\""},)"
          R"("Quest":{"giver":null,"next":[{"title":"x","giver":B}]}}})"
          "\n"
          R"({"entity":B,"name":"b","components":{"Links":{"all":[]}}})");

    const std::string in_list = R"({"components":{"Links":[{},{"to":"a"}]}})";
    const std::string in_document = R"({"name":"c","components":{"Quest":{"giver":"a"}}})";
    CHECK_THAT(fresh.refusal("ecsctl import -", in_list), contains(R"(: Links.all[1].to: "a" is)"));
    CHECK_THAT(
        fresh.refusal("ecsctl import -", R"({"components":{"Friends":["a","a","a","a","a"]}})"),
        contains(":1: Friends holds at most 4"));
    CHECK_THAT(fresh.refusal("ecsctl import -", in_document), contains(R"(:1: Quest: "a" is not)"));
    fresh.out("ecsctl import --dangling keep -", in_list + in_document);
    CHECK(fresh.out(R"(ecsctl query --count --where 'Links.all.to contains "a"')") == "1");
    CHECK_THAT(fresh.out("ecsctl get c"), !contains("null") && contains("giver"));
}

TEST_CASE("a collection that is larger than a frame imports whole") {
    const Shell shell({"--max-frame-bytes", "256KiB"});
    shell.folder.write("s.fbs", linked_schema);
    std::string file = R"({"components":{"Big":[{}]}} {"name":"a","components":{"Big":[)";
    for (int i = 0; i < 3'000; ++i) {
        file += "{},";
    }
    shell.out("ecsctl define s.fbs && ecsctl import -", file + R"({"to":"a"}]}})");
    CHECK(shell.out("ecsctl query --count --where 'len(Big) == 1 or len(Big) == 3001'") == "2");
    CHECK_THAT(shell.out("ecsctl get a 'Big[-1]'"), contains(R"([{"to":"1v1",)"));
}

TEST_CASE("an export imports into a fresh world with every number intact") {
    const Shell shell;
    shell.load_village();
    shell.out(R"(ecsctl spawn --name $'odd "\\\n' Position='{"x":"NaN","y":-0.0,"z":1e-45}' \
                 Account='{"id":9007199254740993,"balance":"-Infinity"}')");
    const auto exported = shell.out("ecsctl export");
    CHECK_THAT(exported, contains(R"({"x":"NaN","y":-0.0,"z":1e-45})") &&
                             contains(R"("id":"9007199254740993","balance":"-Infinity")"));
    CHECK(hash_after_importing(exported) == shell.out("ecsctl hash"));
}

TEST_CASE("export writes a stale reference as null and get shows it as it is") {
    const Shell shell;
    shell.load_village();
    shell.out("ecsctl despawn 'raider chief' && ecsctl spawn --name heir");
    CHECK_THAT(shell.out("ecsctl get hero"), !contains("null"));
    const auto exported = shell.out("ecsctl export");
    CHECK_THAT(shell.out("grep hero", exported), contains(R"("game.Target":{"entity":null})"));
    hash_after_importing(exported);
}

TEST_CASE("a bad line is reported with its number and field and nothing is imported") {
    const Shell shell;
    shell.load_village();
    const auto before = shell.out("ecsctl hash");
    const auto refusal = [&](const std::string& line) {
        shell.folder.write("w.jsonl", "{\"entity\":\"1v1\",\"name\":\"a\"}\n\n" + line + "\n{}\n");
        const auto message = shell.refusal("ecsctl import w.jsonl");
        CHECK_THAT(message, Catch::Matchers::EndsWith(" Nothing was imported."));
        return message;
    };
    CHECK(refusal(R"({"components":{"Health":{"hitpoints":1}}})") ==
          R"(2 w.jsonl:3: game.Health has no field "hitpoints" (its fields: hp, max). )"
          "Nothing was imported.");
    CHECK_THAT(refusal("{\"components\":{\"Bounds\":\n{\"min\":{\"x\":1e39}}}}"),
               contains("2 w.jsonl:4: game.Bounds.min.x: 1e39 is out of range"));
    CHECK_THAT(refusal(R"({"components":{"Helth":{}}})"), contains(":3: there is no component"));
    CHECK_THAT(refusal(R"({"components":{"Enemy":{},"game.Enemy":{}}})"), contains("given twice"));
    CHECK_THAT(refusal(R"({"components":{"Enemy":false}})"), contains("is a tag"));
    CHECK_THAT(refusal(R"({"components":{)"), contains("2 w.jsonl:3: invalid JSON"));
    CHECK_THAT(refusal(R"({"ttl":"soon"})"), contains(R"(:3: "ttl": )"));
    CHECK_THAT(refusal(R"({"ttl":true})"), contains("must be a duration"));
    CHECK_THAT(refusal(R"({"template":"Orc"})"), contains(R"(:3: there is no template "Orc")"));
    CHECK_THAT(refusal(R"({"component":{}})"), contains(R"(Did you mean "components"?)"));
    CHECK_THAT(refusal(R"({"name":"b","name":"c"})"), contains("given twice"));
    CHECK_THAT(refusal(R"({"name":"1v1"})"), contains("looks like a handle"));
    CHECK_THAT(refusal(R"({"name":"a"})"),
               contains(R"(:3: the name "a" is already used on line 1)"));
    CHECK_THAT(refusal(R"({"entity":"1v1"})"), contains("already used on line 1"));
    CHECK_THAT(refusal(R"({"name":"barn"})"), contains(R"(1 w.jsonl:3: the name "barn" is taken)"));
    CHECK_THAT(refusal("[{},{},7]"), contains(":3: entity 4: expected an entity"));
    CHECK_THAT(shell.refusal("ecsctl import village.jsonl"), contains(":1: the name \"hero\""));
    CHECK(shell.out("ecsctl hash") == before);
}

TEST_CASE("a reference that leaves the file is refused or cleared or kept as asked") {
    const Shell shell;
    shell.load_village();
    const auto by_name = target_of("a", "hero");
    const auto by_handle = target_of("b", "2v1");
    CHECK_THAT(
        shell.refusal("ecsctl import -", "{}\n" + by_name),
        contains(R"(2 <stdin>:2: game.Target.entity: "hero" is not an entity of this file)"));
    CHECK_THAT(shell.refusal("ecsctl import -", by_handle), contains("--dangling"));
    CHECK_THAT(shell.refusal("ecsctl import - --dangling keep", target_of("c", "nobody") + by_name),
               contains(R"(1 <stdin>:1: game.Target.entity: no entity)"));

    shell.out("ecsctl import - --dangling null", by_name + by_handle);
    CHECK(shell.out("ecsctl query --count --where 'Target.entity == null'") == "2");

    shell.out("ecsctl despawn a b && ecsctl import - --dangling keep", by_name + by_handle);
    CHECK_THAT(shell.out("ecsctl get a"), contains(R"({"entity":"0v1"})"));
    CHECK_THAT(shell.out("ecsctl get b"), contains(R"({"entity":"2v1"})"));
}

TEST_CASE("an empty file imports with a warning") {
    const auto finished = Shell().run("ecsctl export | ecsctl import -");
    CHECK(finished.status == 0);
    CHECK(finished.err == "ecsctl: warning: <stdin> holds no entities\n");
}

TEST_CASE("an import beyond a limit of the server is refused whole") {
    const Shell shell({"--max-entities", "7"});
    shell.out("ecsctl define game.fbs");
    CHECK_THAT(shell.refusal("ecsctl import village.jsonl"), contains("1 village.jsonl:8: "));
    shell.out("ecsctl spawn --count 6");
    CHECK_THAT(shell.refusal("ecsctl import -", "{}{}"), contains("Nothing was imported."));
    CHECK(shell.out("ecsctl query --count") == "6");
}

}  // namespace ecsd::test::import_test
