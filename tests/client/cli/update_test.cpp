#include <string>
#include <tuple>

#include "client/cli/shell.hpp"
#include "support/catch.hpp"

namespace ecsd::test::update_test {

TEST_CASE("update does arithmetic on the matches of a query or on listed entities") {
    const Shell shell;
    shell.out(R"(ecsctl define game.fbs; ecsctl spawn --name still Position.x=1
                 ecsctl spawn --name a Position.x=1 Velocity.x=4
                 ecsctl spawn --name b Position.x=2 Velocity.x=8 Enemy)");
    const auto check = [&](const std::string& words, const std::string& said, const char* xs) {
        CAPTURE(words);
        CHECK(shell.out("ecsctl update " + words) == said);
        CHECK(shell.out(R"(for e in still a b; do ecsctl get $e; done |
                           jq '.components["game.Position"].x + 0' | xargs)") == xs);
    };
    check("--with Position,Velocity 'Position.x += Velocity.x * 0.25'", R"({"updated":2})",
          "1 2 4");
    check("--without Enemy --where 'Position.x > 1' 'Position.x *= 5'", R"({"updated":1})",
          "1 10 4");
    check("--with Position 'Position.x -= Velocity.x'", R"({"updated":2})", "1 6 -4");
    check("still 2v1 'Position.x = max(Position.x, 3)' --if 'not Player'", R"({"updated":2})",
          "3 6 3");
    check("--skip still nobody a 'Position.x = Velocity.x'",
          R"({"skipped":"still","reason":"missing_component"})"
          "\n"
          R"({"skipped":"nobody","reason":"unknown_name"})"
          "\n"
          R"({"updated":1})",
          "3 4 3");
}

TEST_CASE("an update that is refused changes nothing") {
    const Shell shell;
    shell.load_village();
    const auto before = shell.out("ecsctl hash");
    for (const auto& [words, status, part] : {
             std::tuple{"0v1 nobody 'Position.x += 1'", '1', "nobody"},
             {"hero barn 'Health.hp += 1' --if Player", '1', ""},
             {"hero 'Health.mxa += 1'", '2', R"(Did you mean "max"?)"},
             {"hero 'Health.hp += 1' --show Helth", '2', R"(Did you mean "Health"?)"},
             {"hero 'Health.hp += 1' --where Player", '2', "either ENTITY or"},
             {"--with Health Health.hp += 1", '2', "in quotes"},
             {"hero Health.hp += 1", '2', "in quotes"},
             {"--with Health 'Health.hp += 1' --show Health", '2', "need an ENTITY"},
             {"$nothing 'Health.hp += 1'", '2', "needs an ENTITY, or --with"},
             {"hero", '2', ""},
             {"hero ''", '2', ""},
         }) {
        const auto refusal = shell.refusal(std::string("ecsctl update ") + words);
        CAPTURE(words, refusal);
        CHECK(refusal.front() == status);
        CHECK_THAT(refusal, contains(part));
    }
    CHECK(shell.out("ecsctl hash") == before);
}

TEST_CASE("racing updates of a counter each show a value of their own") {
    const Shell shell;
    shell.out("ecsctl define game.fbs; ecsctl spawn --name tickets Health");
    CHECK(shell.out(R"(for i in {1..12}; do ecsctl update tickets 'Health.hp += 1' --show Health &
                       done | jq '.components[].hp' | sort -n | xargs)") ==
          "1 2 3 4 5 6 7 8 9 10 11 12");
}

}  // namespace ecsd::test::update_test
