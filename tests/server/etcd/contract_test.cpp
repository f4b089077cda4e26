// What holds on the fake etcd must hold on a real one.

#include <chrono>
#include <vector>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "server/etcd/rig.hpp"
#include "support/catch.hpp"

namespace ecsd::test::contract_test {

using namespace cluster;
using namespace std::chrono_literals;

const auto is_unleased = [](const View& view) { return !view.is_leased; };

TEMPLATE_TEST_CASE("a swap lands only on the revision that it names", "", FakeRig, RealRig) {
    TestType rig;
    auto& first = rig.join();
    auto& second = rig.join();
    const auto empty = rig.read(first);
    CHECK((!empty.record && empty.revision == 0 && !empty.is_leased && empty.present.empty()));

    CHECK(!rig.swap(first, {1, record_of_term(1)}).record);
    const auto founded = rig.swap(first, {0, record_of_term(1)});
    CHECK(founded.record == record_of_term(1));
    CHECK(!founded.is_leased);

    for (const auto wrong : {founded.revision * 0, founded.revision - 1, founded.revision + 1}) {
        const auto lost = rig.swap(second, {wrong, record_of_term(2), true});
        CHECK(lost.record == founded.record);
        CHECK(lost.revision == founded.revision);
        CHECK(!lost.is_leased);
    }
    const auto won = rig.swap(second, {founded.revision, record_of_term(2), true});
    CHECK(won.record == record_of_term(2));
    CHECK(won.revision > founded.revision);
    CHECK(won.is_leased);

    // The loser's lease is not the leader's.
    CHECK(rig.swap(first, {founded.revision, record_of_term(3), true}).record == won.record);
    rig.stop(first);
    CHECK(rig.swap(second, {won.revision, record_of_term(4)}).is_leased);

    rig.put("/ecsd/test2/record", "another cluster's");
    rig.put("/ecsd/test/members/x", "{}");
    CHECK(rig.read(second).present.empty());
    rig.put("/ecsd/test/record", R"({"format":2})");
    CHECK(rig.refusal(second) == ErrorCode::damaged);
}

TEMPLATE_TEST_CASE("a lease lasts while the world is busy, and ends when it is stuck or resigns",
                   "", FakeRig, RealRig) {
    TestType rig;
    auto& leader = rig.join();
    auto& other = rig.join();
    leader.announce({.id = {1, 1}});
    leader.pulse(1h);
    auto view = rig.swap(leader, {0, record_of_term(1), true});
    rig.pass(Coordinator::lease_time + 1s);
    CHECK(rig.read(other).is_leased);
    CHECK(rig.comes_to_show(other, [](const View& now) {
        return now.present.size() == 1 && now.present.front().is_busy;
    }));

    leader.pulse(100ms);
    CHECK(rig.comes_to_show(other,
                            [](const View& now) { return !now.is_leased && now.present.empty(); }));
    leader.pulse(1h);
    CHECK(rig.comes_to_show(other, [](const View& now) { return now.present.size() == 1; }));
    CHECK(!rig.read(other).is_leased);

    view = rig.swap(leader, {view.revision, record_of_term(2), true});
    CHECK(view.is_leased);
    leader.resign();
    CHECK(rig.comes_to_show(other, is_unleased));

    // It resigns while the swap is still getting its lease.
    [[maybe_unused]] const auto either = rig.await([&](const Coordinator::Done& done) {
        leader.swap({view.revision, record_of_term(3), true}, done);
        leader.resign();
    });
    CHECK(rig.comes_to_show(other, is_unleased));
}

TEMPLATE_TEST_CASE("etcd shows a member's presence until it stops", "", FakeRig, RealRig) {
    TestType rig;
    auto& member = rig.join();
    auto& other = rig.join();
    Presence presence{{1, 2}, "a:1",      {3, 4},     5, 6, Activity::following,
                      true,   {4, ~0ULL}, Sequence{7}};
    presence.doubt = ~0ULL;
    presence.answers = {3, ~0ULL};
    const auto is_shown = [&](const View& view) {
        member.pulse(1h);
        return view.present == std::vector{presence};
    };
    member.announce(presence);
    CHECK(rig.comes_to_show(other, is_shown));

    presence.activity = Activity::leading;
    member.announce(presence);
    CHECK(rig.comes_to_show(other, is_shown));

    presence.id = {9, 9};
    member.announce(presence);
    CHECK(rig.comes_to_show(other, is_shown));

    rig.erase_all();
    CHECK(rig.comes_to_show(member, is_shown));

    rig.swap(member, {0, record_of_term(1), true});
    rig.stop(member);
    CHECK(rig.comes_to_show(
        other, [](const View& view) { return !view.is_leased && view.present.empty(); }));
}

}  // namespace ecsd::test::contract_test
