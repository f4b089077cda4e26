#include <cstddef>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/cli/realm.hpp"
#include "client/cli/shell.hpp"
#include "support/catch.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::copy_test {

using Catch::Matchers::StartsWith;

TEST_CASE("a copy points at its own entities and at the same ones outside") {
    const Shell shell;
    define_realm(shell);
    spawn_ada(shell);
    shell.out(R"(ecsctl set bag Seen={} Seen.entity=$(ecsctl spawn); ecsctl despawn 5v1
                 ecsctl export bag > bag.jsonl)");
    CHECK(shell.out("ecsctl import --copy bag.jsonl") == R"({"imported":2,"first":"5v3"})");
    CHECK(shell.out("ecsctl export 5v3") ==
          R"({"entity":"5v3","components":{"Inside":{"parent":"1v1"},"Seen":{"entity":null}}}
{"entity":"6v1","components":{"Inside":{"parent":"5v3"},"Target":{"entity":"0v1"}}})");

    shell.out("ecsctl import --copy --name loose --dangling null bag.jsonl");
    CHECK_THAT(shell.out("ecsctl export loose"), !contains("0v1") && !contains("1v1"));
    CHECK_THAT(shell.refusal("ecsctl import --copy --name loose bag.jsonl"),
               StartsWith(R"(1 bag.jsonl:1: the name "loose" is taken)") && !contains("--copy"));
    CHECK_THAT(shell.refusal("ecsctl import --name other bag.jsonl"), StartsWith("2 "));
    CHECK_THAT(shell.refusal("ecsctl import --omit Nothing bag.jsonl"), StartsWith("2 "));
    CHECK_THAT(shell.refusal("ecsctl export bag --with Inside"), StartsWith("2 "));
    CHECK(shell.out("ecsctl import --copy --name none - 2> warning") == R"({"imported":0})");
}

TEST_CASE("each refusal to copy a player says how to go on") {
    const Shell shell;
    define_realm(shell);
    spawn_ada(shell);
    const auto hash = shell.out("ecsctl export ada > ada.jsonl; ecsctl hash");
    const auto refusal = [&](const std::string& flags) {
        return shell.refusal("ecsctl import ada.jsonl " + flags);
    };
    CHECK_THAT(refusal(""),
               StartsWith("2 ada.jsonl:1: Member.guild") && contains("--dangling keep"));
    CHECK_THAT(refusal("--dangling keep"), StartsWith("1 ada.jsonl:1: ") && contains("--copy"));
    CHECK_THAT(refusal("--copy"),
               StartsWith("1 ada.jsonl:1: Account.id 7 is a key, and is taken by 1v1") &&
                   contains("--omit Account"));
    CHECK_THAT(refusal("--copy --omit Account"), contains("--omit Email"));
    CHECK(shell.out("ecsctl hash") == hash);
    shell.out("ecsctl import ada.jsonl --copy --omit Account,Email --name twin");
    CHECK(shell.out("ecsctl despawn ada; ecsctl tree twin | wc -l") == "4");
}

TEST_CASE("an import that breaks a rule names the line") {
    const Shell shell;
    define_realm(shell);
    spawn_ada(shell);
    shell.out("ecsctl set ada Seated={} Seated.seat=South Spouse={} Spouse.of=guild");
    const auto refusal = [&](const std::string& components, const std::string& keys = "") {
        shell.folder.write("w.jsonl", R"({"name":"first","components":{"Account":{},"Email":""}}
            {"components":{"Spouse":{"of":"first"},"Email":"","Target":{"entity":"ada"}}}
            {"components":{"Spouse":{},"Email":"b","Needs":[null,"first"]}}
            {)" + keys + R"("components":{)" +
                                          components + "}}\n{}");
        const auto message = shell.refusal("ecsctl import --dangling keep w.jsonl");
        CHECK_THAT(message, StartsWith("1 w.jsonl:4: ") && contains("Nothing was imported."));
        return message;
    };
    CHECK_THAT(refusal(R"("Stats":{})"), contains("Stats.level is 0, and must be at least 1"));
    CHECK_THAT(refusal(R"("Stats":{"level":1,"shares":[0,"NaN"]})"), contains("at most 0.5"));
    CHECK_THAT(refusal("", R"("template":"Player",)"), contains("Stats.level is 0"));
    CHECK_THAT(refusal(R"("Stats":{"level":1})", R"("template":"Player",)"),
               contains("Account.id 0 is a key, and is already used on line 1"));
    CHECK_THAT(refusal(R"("Email":"b")"), contains("already used on line 3"));
    CHECK_THAT(refusal(R"("Spouse":{"of":"first"})"), contains("already used on line 2"));
    for (const std::string taken : {R"("Account":{"id":7})", R"("Email":"ada@example.com")",
                                    R"("Seated":{"seat":"South"})", R"("Spouse":{"of":"guild"})"}) {
        CHECK_THAT(refusal(taken), contains("is taken by 1v1 in the world"));
    }
    CHECK_THAT(refusal(R"("Inside":{"parent":"77v1"})"), contains("77v1 is not alive"));
    CHECK_THAT(refusal(R"("Needs":["ada","77v1"])"), contains("77v1 is not alive"));
}

/// For each entity, those that it points at: by `Target`, by `Inside`, and then by `Needs`.
using Graph = std::map<int, std::vector<int>>;
constexpr int no_entity = -1;

Graph random_graph(Random& random, int size) {
    Graph graph;
    for (int id = 0; id < size; ++id) {
        graph[id] = {random.below(size), random.one_in(4) ? no_entity : random.below(size)};
        while (random.one_in(4)) {
            graph[id].push_back(random.below(size));
        }
    }
    return graph;
}

std::string file_of(const Graph& graph) {
    std::string file;
    for (const auto& [id, targets] : graph) {
        std::vector<std::string> links;
        for (const int target : targets) {
            links.push_back(target == no_entity ? "null" : fmt::format(R"("n{}")", target));
        }
        file += fmt::format(
            R"({{"name":"n{0}","components":{{"Score":{{"xp":{0}}},"Account":{{"id":{0}}},)"
            R"("Stats":{{"level":1}},"Target":{{"entity":{1}}},"Inside":{{"parent":{2}}},)"
            R"("Needs":[{3}]}}}})"
            "\n",
            id, links[0], links[1], fmt::join(links.begin() + 2, links.end(), ","));
    }
    return file;
}

std::set<int> family_of(const Graph& graph, int root) {
    std::set<int> family{root};
    for (std::size_t size = 0; size != family.size();) {
        size = family.size();
        for (const auto& [id, targets] : graph) {
            for (std::size_t i = 1; i < targets.size(); ++i) {
                family.insert(family.contains(targets[i]) ? id : root);
            }
        }
    }
    return family;
}

/// An entity's id is its `Score`, and a copy, which has no name, adds `copy_offset`.
Graph graph_in(const Shell& shell, int copy_offset = 0) {
    std::istringstream lines(shell.out(
        R"(ecsctl export | sed -E 's/"name":"n[0-9]+"/ named /; s/"Account":[^}]*//; s/"Stats".*//
               s/"xp":/ xp /; s/[][{}":,]/ /g')"));
    std::map<std::string, int> ids{{"null", no_entity}};
    std::map<int, std::map<std::string, std::vector<std::string>>> links;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string key;
        std::map<std::string, std::vector<std::string>> values;
        for (std::string word; words >> word;) {
            if (word == "null" || (word.front() >= '0' && word.front() <= '9')) {
                values[key].push_back(word);
            } else {
                values[key = word];
            }
        }
        const int id =
            std::stoi(values.at("xp").at(0)) + (values.contains("named") ? 0 : copy_offset);
        ids[values.at("entity").at(0)] = id;
        links[id] = values;
    }
    Graph graph;
    for (const auto& [id, values] : links) {
        graph[id] = {ids.at(values.at("entity").at(1)), ids.at(values.at("parent").at(0))};
        for (const auto& handle : values.at("all")) {
            graph[id].push_back(ids.at(handle));
        }
    }
    return graph;
}

TEST_CASE("a copy of any entity is its family with the links among them rewired") {
    constexpr int size = 40;
    const int seed = GENERATE(range(0, if_optimised(8, 2)));
    CAPTURE(seed);
    Random random(seed);
    Graph graph = random_graph(random, size);
    const Shell shell;
    define_realm(shell);
    shell.out("ecsctl import -", file_of(graph));

    const auto family = family_of(graph, graph.at(0).at(1) == no_entity ? 0 : graph.at(0).at(1));
    const auto root = fmt::format("n{}", graph.at(0).at(1) == no_entity ? 0 : graph.at(0).at(1));
    CHECK(shell.out("ecsctl tree " + root + " | wc -l") == std::to_string(family.size()));
    shell.out("ecsctl export " + root + " | ecsctl import --copy --omit Account -");
    for (const int id : family) {
        graph[id + size] = graph.at(id);
        for (int& target : graph.at(id + size)) {
            target += family.contains(target) ? size : 0;
        }
    }
    CHECK(graph_in(shell, size) == graph);
}

TEST_CASE("a world with rules survives export and import in many frames") {
    constexpr int size = 10'000;
    Random random(1);
    Graph graph = random_graph(random, size);
    // A collection that is larger than a frame, and points at entities of later frames.
    for (int i = 0; i < 40'000; ++i) {
        graph.at(0).push_back(random.below(size));
    }
    const std::vector<std::string> small_frames{"--max-frame-bytes", "262144"};
    const Shell shell(small_frames);
    const Shell other(small_frames);
    define_realm(shell);
    define_realm(other);
    const auto exported = shell.out("ecsctl import - > count; ecsctl export", file_of(graph));
    other.out("ecsctl import -", exported);
    CHECK((graph_in(other) == graph));
    CHECK_THAT(other.refusal("ecsctl import --copy --omit Account -",
                             exported + "\n" + R"({"components":{"Needs":["77777v1"]}})"),
               contains(":10001: Needs is a relation"));
}

TEST_CASE("an entity whose expiry is held back survives export and import") {
    const Shell shell;
    const Shell other;
    define_realm(shell);
    define_realm(other);
    spawn_ada(shell);
    shell.out(R"(ecsctl ttl guild 0; until ecsctl ttl guild | grep -q '"0'; do :; done)");
    other.out("ecsctl import -", shell.out("ecsctl export"));
    CHECK(other.out("ecsctl query --count") == "5");
}

}  // namespace ecsd::test::copy_test
