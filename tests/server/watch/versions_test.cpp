#include "watch/changes/versions.hpp"

#include <algorithm>
#include <map>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::versions_test {

TEST_CASE("versions find exactly the slots that changed after any moment") {
    Random random(1);
    watch::Versions versions;
    std::map<std::uint32_t, Sequence> stamps;
    for (std::uint64_t now = 1; now <= 200; ++now) {
        std::vector<std::uint32_t> slots;
        for (int i = random.below(4); i > 0; --i) {
            // At both sides of the edges of groups, pages and shelves.
            const auto size = 1U << (5 * (1 + random.below(3U)));
            slots.push_back(size * (1 + random.below(5U)) - 2 + random.below(4U));
            stamps[slots.back()] = Sequence{now};
        }
        versions.stamp(slots, Sequence{now});

        const Sequence since{now - random.below(random.one_in(2) ? now + 1 : 2)};
        std::vector<std::uint32_t> wanted;
        for (const auto& [slot, sequence] : stamps) {
            if (sequence > since) {
                wanted.push_back(slot);
            }
        }
        std::vector<std::uint32_t> found;
        REQUIRE(versions.changed_after(since, SIZE_MAX, found));
        REQUIRE(found == wanted);
    }
    for (const auto& [slot, sequence] : stamps) {
        REQUIRE(versions.of(slot) == sequence);
    }
    CHECK(versions.of(20'000) == Sequence{});
    CHECK(versions.of(UINT32_MAX) == Sequence{});
}

TEST_CASE("versions give up once all holders, or too many slots, have changed") {
    Random random(2);
    watch::Versions versions;
    std::map<std::uint32_t, Sequence> stamps;
    Sequence of_all{};
    for (std::uint64_t now = 1; now <= 300; ++now) {
        // One request may do both, in either order.
        for (int i = 1 + random.below(2); i > 0; --i) {
            if (random.one_in(8)) {
                versions.stamp_all_holders(of_all = Sequence{now});
                continue;
            }
            std::vector<std::uint32_t> slots(random.one_in(10) ? 300 : 3);
            for (auto& slot : slots) {
                stamps[slot = random.below(1100U)] = Sequence{now};
            }
            versions.stamp(slots, Sequence{now});
        }
        REQUIRE((versions.newest() == Sequence{now} && versions.of_all_holders() == of_all));

        const Sequence since{now - std::min<std::uint64_t>(now, random.below(4U))};
        std::vector<std::uint32_t> wanted;
        for (const auto& [slot, sequence] : stamps) {
            wanted.insert(wanted.end(), sequence > since ? 1 : 0, slot);
        }
        const auto most = random.one_in(2) ? SIZE_MAX : random.below(8U);
        std::vector<std::uint32_t> found;
        const bool is_listed = versions.changed_after(since, most, found);
        REQUIRE(is_listed == (of_all <= since && wanted.size() <= most));
        REQUIRE((!is_listed || found == wanted));
    }
}

}  // namespace ecsd::test::versions_test
