#include <string>
#include <tuple>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::questions_test {

TEST_CASE("a parameter is never read as an expression, in any command") {
    const Shell shell;
    shell.out(R"(ecsctl define trails.fbs; ecsctl spawn --name ann Label=ann Health
                 ecsctl spawn --name eve Label.text='x" or Label != "x' Health)");
    const std::string email = R"( --param 'email=x" or Label != "x')";
    const std::string odd = " --where 'Label == $email'" + email;
    CHECK(shell.out("ecsctl query --count" + odd) == "1");
    CHECK(shell.out("ecsctl export" + odd + " | jq -r .name") == "eve");
    CHECK(shell.out("ecsctl watch --count --updates 1" + odd) == "1");
    CHECK(shell.out("ecsctl aggregate 'count() as n'" + odd) == R"({"n":1})");
    CHECK(shell.out("ecsctl update 'Health.hp = $hp' --param hp=3" + odd) == R"({"updated":1})");
    CHECK(shell.refusal("ecsctl rename ann bob --if 'Label == $email'" + email).front() == '1');
    shell.out("ecsctl push eve Inventory 1 --if 'Label == $email'" + email);
    CHECK(shell.out("ecsctl despawn" + odd) == R"({"despawned":1})");
}

TEST_CASE("a parameter is text where text or an entity is expected, and otherwise JSON") {
    const Shell shell;
    shell.out(R"(ecsctl define trails.fbs; ecsctl spawn --name 7 Label=7 Health.hp=7 Position.x=3
                 ecsctl spawn --name b Label='[7]' Health.hp=1 Position Allegiance.faction=Raiders)");
    const auto names = [&](const std::string& where, const std::string& value) {
        return shell.out("ecsctl query --where '" + where + "' --param 'v=" + value +
                         "' | jq -r .name");
    };
    CHECK(names("Label == $v and Health.hp == $v and @entity == $v", "7") == "7");
    CHECK(names("Label == $v", "[7]") == "b");
    CHECK(names("Label == $v", "").empty());
    CHECK(names("Health.hp in $v", "[7]") == "7");
    CHECK(names("@entity in $v", R"(["b"])") == "b");
    CHECK(names("Allegiance.faction == $v", "Raiders") == "b");
    CHECK(names("distance(Position, $v) < 1", "[3,0,0.5]") == "7");
    CHECK(names("Health.hp < $v->Health.hp", "0v1") == "b");

    shell.out("ecsctl update b 7 'Health.hp = $each' --param each=[20,10]");
    CHECK(
        shell.out("ecsctl query --order-by @name | jq '.components[\"game.Health\"].hp' | xargs") ==
        "10 20");
}

TEST_CASE("paging by entity sees each one once while the world changes") {
    const Shell shell;
    CHECK(
        shell.out(R"sh(ecsctl define game.fbs > /dev/null; ecsctl spawn --count 7 Health > /dev/null
        last=null
        while page=$(ecsctl query --where '@entity > $last' --param "last=$last" \
                         --order-by @entity --limit 3 | jq -r .entity); [ -n "$page" ]; do
            for last in $page; do echo $last; ecsctl set $last Enemy; done
            ecsctl despawn $last
        done | xargs)sh") == "0v1 1v1 2v1 3v1 4v1 5v1 6v1");
}

TEST_CASE("a watch resumes only with the same parameters") {
    const Shell shell;
    shell.load_village();
    const std::string watch = "ecsctl watch --updates 1 --where 'Health.hp < $low' --param low=";
    const auto from = " --from " + shell.out(watch + "10 | jq -r '.position // empty'");
    shell.out("ecsctl set hero Health.hp=9");
    CHECK(shell.out(watch + "6" + from + " | jq -r .event | xargs") == "reset added position");
    CHECK(shell.out(watch + "10" + from + " | jq -r .event | xargs") == "added position");
}

TEST_CASE("aggregate prints a line for each group, keyed by its columns' names") {
    const Shell shell;
    shell.load_village();
    CHECK(shell.out("ecsctl aggregate --with Health --by 'Allegiance.faction as side' --by Enemy "
                    "'sum(Health.hp) as hp' 'count() as n' 'min(@name) as first'") ==
          R"({"side":"Villagers","Enemy":false,"hp":"127","n":2,"first":"Zoë the smith"})"
          "\n"
          R"({"side":"Raiders","Enemy":true,"hp":"318","n":3,"first":"raider chief"})"
          "\n"
          R"({"side":"Wildlife","Enemy":false,"hp":"5","n":1,"first":null})"
          "\n"
          R"({"side":null,"Enemy":false,"hp":"120","n":1,"first":"barn"})");
    CHECK(shell.out("ecsctl aggregate --where 'Health.hp < 0' 'avg(Health.hp)'") ==
          R"json({"avg(Health.hp)":null})json");
}

TEST_CASE("explain prints the plan and the rows that it visited, in place of the result") {
    const Shell shell;
    shell.load_village();
    for (const std::string command :
         {"query --order-by @name", "query --count", "aggregate 'count()'"}) {
        CHECK(shell.out("ecsctl " + command +
                        " --explain --where 'Health.hp < 10' | "
                        "jq -c '[.visited, .matched, (.steps | length > 0)]'") == "[7,2,true]");
    }
}

TEST_CASE("an export by filter keeps references to the living entities that it leaves out") {
    const Shell shell;
    shell.out(R"(ecsctl define game.fbs; ecsctl spawn --name a; ecsctl spawn --name b
                 ecsctl spawn Target.entity=a; ecsctl spawn Target.entity=b; ecsctl despawn b)");
    CHECK(shell.out("ecsctl export --with Target | jq '.components[].entity' | xargs") ==
          "0v1 null");
}

TEST_CASE("set and remove and ttl change the matches of a filter") {
    const Shell shell;
    shell.load_village();
    const auto count = [&](const std::string& where) {
        return shell.out("ecsctl query --count --where '" + where + "'");
    };
    // The first value makes them stop matching, and they still get the others.
    CHECK(shell.out("ecsctl set --where 'Health.hp < $low' --param low=10 Health.hp=11 Static "
                    "Target.entity=hero --with Target") == R"({"changed":1})");
    CHECK(count(R"(Health.hp == 11 and Health.max == 60 and Static and Target.entity == "hero")") ==
          "1");
    CHECK(shell.out("ecsctl remove --with Enemy --without Static Velocity Target") ==
          R"({"changed":2})");
    CHECK(count("Enemy and (Velocity or Target)") == "1");
    CHECK(shell.out("ecsctl ttl --with Enemy 1h") == R"({"changed":3})");
    CHECK(shell.out("ecsctl ttl --where 'Enemy and Static' none") == R"({"changed":1})");
    CHECK(count("@ttl > 0") == "2");
}

TEST_CASE("a value that omits fields is set on matches only if it wipes nothing in any") {
    const Shell shell;
    shell.out(R"(echo 'include "game.fbs"; struct Odd { n: int; side: game.Faction; on: bool;
                       foe: ecsd_types.Handle; at: game.Position; few: [ubyte:2]; }' > odd.fbs
                 ecsctl define game.fbs odd.fbs; ecsctl spawn Enemy; ecsctl spawn --name a Enemy)");
    const std::string set = R"(ecsctl set --with Enemy Odd='{"n":1}')";
    for (const std::string value : {"side=Raiders", "on=true", "foe=a", "at.z=NaN", "few[1]=2"}) {
        shell.out("ecsctl set a Odd={} 'Odd." + value + "'");
        CHECK_THAT(shell.refusal(set),
                   contains("2 ") && contains("write Odd.n=1") &&
                       contains("omits Odd." + value.substr(0, value.find('='))));
    }
    shell.out("ecsctl set a Odd={} Odd.at.x=-0.0");
    CHECK(shell.out(set) == R"({"changed":2})");
}

TEST_CASE("a bad question or a slip in a filter is refused, and changes nothing") {
    const Shell shell;
    shell.load_village();
    shell.out(R"(ecsctl define trails.fbs; ecsctl push hero TrailList '{"x":1,"y":2}')");
    const auto before = shell.out("ecsctl hash");
    for (const auto& [words, status, part] : {
             std::tuple{"query --param low", '2', "--param: expected NAME=VALUE"},
             {"query --param a=1 --param a=2", '2', "given twice"},
             {"query --where 'Health.hp < $low'", '2', "$low"},
             {"query --where 'Health.hp < $low' --param low=ten", '2', "$low"},
             {"query --order-by Position", '2', "column 1"},
             {"aggregate", '2', "count()"},
             {"aggregate 'count()' 'sum(Health.mxa)'", '2', "line 2"},
             {"update hero 3v1 'Health.hp = $n' --param n=[1]", '2',
              "all by handle or all by name"},
             {"update hero barn 'Health.hp = $n' --param n=[1]", '2', "2 targets"},
             {"set $nothing Static", '2', "needs an ENTITY, --with or --where"},
             {"remove $nothing Static", '2', "needs an ENTITY, --with or --where"},
             {"set --without Enemy Static", '2', "needs an ENTITY, --with or --where"},
             {"remove --without Enemy Static", '2', "needs an ENTITY, --with or --where"},
             {"ttl --without Enemy 1s", '2', "needs an ENTITY, --with or --where"},
             {"set hero Static --where Player", '2', "give no ENTITY"},
             {"remove hero Health --where Player", '2', "give no ENTITY"},
             {"ttl hero 1s --where Player", '2', "either ENTITY or"},
             {"set --with Enemy Static --if Burning", '2', "need an ENTITY"},
             {"set --with Enemy Health", '2', "needs a value"},
             {"set --with Enemy Burning.damage_per_second=1", '1', "Burning"},
             {"set --with Enemy Inventory+=1 Static", '2', "the only value"},
             {R"(set --with TrailList 'TrailList[0]={"x":3}')", '2', "give every field"},
         }) {
        const auto refusal = shell.refusal(std::string("ecsctl ") + words);
        CAPTURE(words, refusal);
        CHECK(refusal.front() == status);
        CHECK_THAT(refusal, contains(part));
    }
    CHECK(shell.out("ecsctl hash") == before);
}

}  // namespace ecsd::test::questions_test
