#include <string>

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

}  // namespace ecsd::test::token_test
