#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <set>
#include <vector>

#include <ecsd/bit_set.hpp>

#include "collections/promises.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::bit_set_test {

using Model = std::set<std::size_t>;

BitSet bits_of(const Model& model) {
    BitSet bits;
    for (const std::size_t bit : model) {
        bits.set(bit);
    }
    return bits;
}

Model random_model(Random& random) {
    Model model;
    const std::size_t bound = 1 + random.below(300U);
    for (std::size_t count = random.below(12U); count > 0; --count) {
        model.insert(random.below(bound));
    }
    return model;
}

void check_same(const BitSet& bits, const Model& model) {
    std::vector<std::size_t> visited;
    bits.for_each([&](std::size_t bit) { visited.push_back(bit); });
    REQUIRE(std::ranges::equal(visited, model));
    REQUIRE(bits.count() == model.size());
    REQUIRE(bits.none() == model.empty());
    REQUIRE(bits == bits_of(model));
    REQUIRE(std::hash<BitSet>{}(bits) == std::hash<BitSet>{}(bits_of(model)));
}

TEST_CASE("a bit set behaves like a set") {
    Random random(GENERATE(1, 2, 3));
    BitSet bits;
    Model model;
    for (int step = 0; step < 2000; ++step) {
        const Model other = random_model(random);
        Model shared;
        std::ranges::set_intersection(model, other, std::inserter(shared, shared.end()));
        REQUIRE(bits.contains(bits_of(other)) == (shared == other));
        REQUIRE(bits.intersects(bits_of(other)) == !shared.empty());
        REQUIRE((bits == bits_of(other)) == (model == other));

        const std::size_t bit = random.below(400U);
        REQUIRE(bits.test(bit) == model.contains(bit));
        if (random.one_in(20)) {
            bits &= bits_of(other);
            model = shared;
        } else if (random.one_in(20)) {
            bits.shrink_to_fit();
        } else if (random.one_in(3)) {
            bits |= bits_of(other);
            model.insert(other.begin(), other.end());
        } else if (random.one_in(3)) {
            bits -= bits_of(other);
            std::erase_if(model, [&](std::size_t one) { return other.contains(one); });
        } else if (random.one_in(2)) {
            bits.set(bit);
            model.insert(bit);
        } else {
            bits.reset(bit);
            model.erase(bit);
        }
        check_same(bits, model);
    }
}

TEST_CASE("a bit set exposes its words lowest bit first") {
    const BitSet bits = bits_of({0, 63, 129});
    CHECK(std::vector(bits.words().begin(), bits.words().end()) ==
          std::vector<std::uint64_t>{0x8000'0000'0000'0001, 0, 2});
}

TEST_CASE("a bit set can be combined with itself") {
    BitSet bits = bits_of({1, 100});
    const BitSet& alias = bits;
    bits |= alias;
    bits &= alias;
    check_same(bits, {1, 100});
    bits -= alias;
    check_same(bits, {});
}

TEST_CASE("all pairs of bits hash differently") {
    std::set<std::size_t> hashes;
    for (std::size_t high = 0; high < 200; ++high) {
        for (std::size_t low = 0; low < high; ++low) {
            hashes.insert(std::hash<BitSet>{}(bits_of({low, high})));
        }
    }
    CHECK(hashes.size() == 200 * 199 / 2);
}

TEST_CASE("a bit set allocates only for bits beyond what it reserved") {
    BitSet bits;
    bits.reserve(1025);
    const std::size_t allocations = allocations_in([&] {
        bits.set(1024);
        bits.reset(1'000'000);
        bits.clear();
        bits.set(1024);
    });
    CHECK(allocations == 0);
}

}  // namespace ecsd::test::bit_set_test
