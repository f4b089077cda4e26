#include "watch/updates/slot_set.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::slot_set_test {

using watch::SlotSet;

constexpr std::size_t most = SlotSet::most_listed;

void require_same(const SlotSet& slots, const std::set<std::uint32_t>& model, Random& random) {
    std::vector<std::uint32_t> visited;
    slots.for_each([&](std::uint32_t slot) { visited.push_back(slot); });
    REQUIRE((slots.size() == model.size() && std::ranges::equal(visited, model)));

    BitSet marks;
    slots.mark_in(marks);
    std::vector<std::uint32_t> marked;
    marks.for_each([&](std::size_t slot) { marked.push_back(static_cast<std::uint32_t>(slot)); });
    REQUIRE(marked == visited);
    for (int i = 0; i < 20; ++i) {
        const auto slot = random.below<std::uint32_t>(3 * most);
        REQUIRE(slots.contains(slot) == model.contains(slot));
    }
}

TEST_CASE("a set of slots is the same as a list and as bits") {
    Random random(1);
    SlotSet slots;
    std::set<std::uint32_t> model;
    for (int step = 0; step < 40; ++step) {
        const auto size = random.pick(
            std::vector<std::size_t>{0, 3, most / 2, most / 2 + 1, most, most + 1, most + 500});
        std::vector<Entity> added;
        while (model.size() < size) {
            if (const auto slot = random.below<std::uint32_t>(3 * most);
                model.insert(slot).second) {
                added.push_back({slot, 1});
            }
        }
        slots.insert(added);
        while (model.size() > size) {
            const auto found = model.lower_bound(random.below<std::uint32_t>(3 * most));
            const auto slot = *(found != model.end() ? found : model.begin());
            model.erase(slot);
            slots.erase(slot);
            // It is no longer there.
            slots.erase(slot);
        }
        if (random.one_in(2)) {
            slots.tighten();
        }
        require_same(slots, model, random);
    }
}

TEST_CASE("a few high slots take little memory, even after there have been many") {
    std::vector<Entity> entities;
    for (std::uint32_t i = 0; i <= most; ++i) {
        entities.push_back({1'000'000 + i, 1});
    }
    SlotSet slots;
    slots.insert(std::span{entities}.first(3));
    CHECK(slots.memory_bytes() < 100);
    slots.insert(std::span{entities}.subspan(3));
    for (const Entity entity : std::span{entities}.subspan(3)) {
        slots.erase(entity.slot);
    }
    slots.tighten();
    CHECK(slots.memory_bytes() < 100);
}

}  // namespace ecsd::test::slot_set_test
