#include <chrono>
#include <cstdint>
#include <vector>

#include "cluster/coordinator.hpp"
#include "server/etcd/rig.hpp"
#include "support/catch.hpp"
#include "support/fake_etcd/fake_coordinator.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::lease_keeper_test {

using namespace cluster;
using namespace std::chrono_literals;

TEST_CASE("a swap that has failed can still land") {
    FakeRig rig;
    auto& member = rig.join();
    member.fate = [](EtcdCall) { return EtcdFate{.request_delay = 3s}; };
    CHECK(!rig.try_swap(member, {0, record_of_term(1)}));
    member.is_cut_off = true;
    rig.stop(member);
    CHECK(!rig.etcd.view().record);
    rig.pass(3s);
    CHECK(rig.etcd.view().record == record_of_term(1));
}

TEST_CASE("a lease is revoked at once by a stop or a resignation, and outlasts a crash") {
    enum Ending : std::uint8_t { stop, resignation, crash };
    const auto ending = GENERATE(stop, resignation, crash);
    FakeRig rig;
    auto& member = rig.join();
    rig.swap(member, {0, record_of_term(1), true});
    member.is_cut_off = ending == crash;
    ending == resignation ? member.resign() : rig.stop(member);
    rig.pass(20ms);
    CHECK(rig.etcd.view().is_leased == (ending == crash));
    rig.pass(Coordinator::lease_time);
    CHECK(!rig.etcd.view().is_leased);
}

TEST_CASE("a lease outlasts lost renewals, and an outage of etcd") {
    FakeRig rig;
    auto& member = rig.join();
    rig.swap(member, {0, record_of_term(1), true});
    int renewals = 0;
    member.fate = [&](EtcdCall) { return EtcdFate{.loses_request = ++renewals % 3 != 0}; };
    rig.pass(10s);
    rig.etcd.set_down(true);
    CHECK(!rig.try_read(member));
    rig.pass(10s);
    rig.etcd.set_down(false);
    rig.pass(10s);
    CHECK(rig.etcd.view().is_leased);
}

TEST_CASE("after any faults etcd shows the last presence, and is then left alone") {
    for (std::uint64_t seed = 1; seed <= if_optimised(300U, 30U); ++seed) {
        CAPTURE(seed);
        Random random(seed);
        FakeRig rig;
        auto& member = rig.join();
        const auto delay = [&] { return random.below(random.one_in(3) ? 4000 : 50) * 1ms; };
        member.fate = [&](EtcdCall) {
            EtcdFate fate{delay(), delay(), random.one_in(8), random.one_in(8)};
            if (random.one_in(3)) {
                fate.repeat_delay = delay();
            }
            return fate;
        };
        Presence presence;
        const auto live = [&](int turns) {
            for (; turns > 0; --turns) {
                member.pulse(1h);
                rig.pass(100ms);
            }
        };
        for (int change = 0; change < 8; ++change) {
            presence = {.id = {1, random.below(8U) / 7}, .term = random.below(3U)};
            member.announce(presence);
            live(random.below(12));
        }
        member.fate = {};
        live(80);
        const auto settled = rig.etcd.revision();
        REQUIRE(rig.read(member).present == std::vector{presence});
        live(10);
        REQUIRE(rig.etcd.revision() == settled);
    }
}

}  // namespace ecsd::test::lease_keeper_test
