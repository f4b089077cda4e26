#include "server/debugger/desk.hpp"
#include "support/catch.hpp"

namespace ecsd::test::update_test {

/// Requests 1 to 8. The updates are 4, 5, 6 and 8, and a migration renames what they use.
void play(const Desk& desk) {
    desk.out(R"(
        echo 'struct Hp { now: int; max: int; } struct Heat { c: float; } table Foe {}' > a.fbs
        echo 'include "ecsd.fbs";' > b.fbs
        echo 'struct Life (was: "Hp") { max: int; left: long (was: "now"); }' >> b.fbs
        set -e
        ecsctl define a.fbs
        ecsctl spawn --name hero Hp.now=9 Hp.max=20 Heat.c=1
        ecsctl spawn --count 2 Hp.now=30 Hp.max=30 Foe
        ecsctl update --without Foe --where 'Hp.now < 10' 'Hp.now += 5; Heat.c /= 4'
        ecsctl update --with Foe 'Hp.now *= 0.5'
        ecsctl update hero 'Heat.c = Hp.now'
        ecsctl define --migrate b.fbs 2>&1
        ecsctl update --where 'Life.left == 15' 'Life.left -= Life.max')");
}

TEST_CASE("the debugger shows updates with their filters and their effects") {
    const Desk desk;
    play(desk);
    CHECK(desk.text("ecsd journal world --since 4 --until 6") == R"(
update  (1 match) without=Foe where="Hp.now < 10" assignments="Hp.now += 5; Heat.c /= 4"
update  (2 matches) with=Foe assignments="Hp.now *= 0.5"
update  0v1 assignments="Heat.c = Hp.now"
)");
    CHECK(
        desk.brief("ecsd journal world --since 5 --until 6 --component Hp") ==
        Lines{
            "5 ecsctl update,with:[Foe],without:[],where:null,count:2,assignments:Hp.now *= 0.5"});
    CHECK(desk.brief("ecsd journal world --since 4 --entity hero") ==
          Lines{"4 ecsctl update,entity:0v1,assignments:Hp.now += 5; Heat.c /= 4",
                "6 ecsctl update,entity:0v1,assignments:Heat.c = Hp.now"});
    CHECK(desk.brief("ecsd journal world --since 6 --entity 2v1") ==
          Lines{"8 ecsctl update,entity:2v1,assignments:Life.left -= Life.max"});

    CHECK(desk.text("ecsd history world hero --since 4 --until 6") == R"(
set     0v1 "hero" Hp now: 9 -> 14
set     0v1 "hero" Heat c: 1.0 -> 0.25
set     0v1 "hero" Heat c: 0.25 -> 14.0
)");
    CHECK(desk.text("ecsd diff world 5 4") == R"(
set     1v1 Hp now: 15 -> 30
set     2v1 Hp now: 15 -> 30
)");
    // The update's own condition no longer holds for what it changed.
    CHECK(desk.found("--where 'Hp.now == 14'") == "4 match 0v1 1");
    CHECK(desk.found("--where 'Life.left < 0'") == "8 match 1v1 2");
    CHECK_THAT(desk.out("ecsd replay world --verify"), contains(desk.out("ecsctl hash")));
}

}  // namespace ecsd::test::update_test
