#include "world/indexes/ranked_list.hpp"

#include <algorithm>
#include <cstdint>
#include <new>
#include <utility>
#include <vector>

#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::world::ranked_list_test {

using Entries = std::vector<IndexEntry>;

void require_same(const RankedList& list, const Entries& wanted) {
    list.validate();
    Entries entries;
    while (entries.size() < list.size()) {
        const auto next = list.from(entries.size());
        entries.insert(entries.end(), next.begin(), next.end());
    }
    REQUIRE((entries == wanted));
}

TEST_CASE("a ranked list agrees with a vector as it grows by several levels and empties again") {
    enum class Keys : std::uint8_t { random, rising, falling, tied };
    const auto keys = GENERATE(Keys::random, Keys::rising, Keys::falling, Keys::tied);
    test::Random random(static_cast<std::uint64_t>(keys));
    Entries wanted;
    for (std::uint32_t i = 0, count = GENERATE(0, 1600); i < count; ++i) {
        wanted.emplace_back(100'000 + i, i);
    }
    RankedList list(wanted);
    const auto insert = [&](std::uint32_t step) {
        const std::uint64_t key = keys == Keys::rising ? 200'000 + step
                                  : keys == Keys::falling
                                      ? 100'000 - step
                                      : random.below(keys == Keys::tied ? 3 : 300'000);
        const auto is_before = [&](IndexEntry entry) { return entry.key() <= key; };
        const auto rank = list.partition_point(is_before);
        const auto at = std::ranges::partition_point(wanted, is_before);
        REQUIRE(std::cmp_equal(rank, at - wanted.begin()));
        list.insert(rank, {key, step});
        wanted.insert(at, {key, step});
    };
    const auto erase = [&] {
        const auto rank = keys == Keys::rising    ? 0
                          : keys == Keys::falling ? wanted.size() - 1
                                                  : random.below(wanted.size());
        list.erase(rank);
        wanted.erase(wanted.begin() + static_cast<std::ptrdiff_t>(rank));
    };

    bool grows = true;
    for (std::uint32_t step = 0; grows || !wanted.empty(); ++step) {
        wanted.empty() || random.one_in(8) != grows ? insert(step) : erase();
        if (step % 200 == 0) {
            require_same(list, wanted);
        }
        if (grows && wanted.size() == 4500) {
            CHECK(list.memory_bytes() <= 24 * wanted.size());
            grows = false;
        }
    }
    CHECK(list.memory_bytes() == 0);
}

TEST_CASE("an insert that runs out of memory leaves a ranked list as it was") {
    RankedList list;
    Entries wanted;
    std::size_t failures = 0;
    for (std::size_t allowed = 0; wanted.size() < 2500;) {
        const IndexEntry entry{wanted.size(), 0};
        try {
            const test::FailingAllocation failing(allowed++);
            list.insert(wanted.size(), entry);
        } catch (const std::bad_alloc&) {
            ++failures;
            require_same(list, wanted);
            continue;
        }
        wanted.push_back(entry);
        allowed = 0;
    }
    require_same(list, wanted);
    CHECK(failures > 40);
}

}  // namespace ecsd::world::ranked_list_test
