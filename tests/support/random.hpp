#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>

namespace ecsd::test {

/// Seeded choices that are the same with every standard library, unlike its distributions.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    std::uint64_t bits() { return engine_(); }

    /// A number in [0, bound).
    template <class Integer>
    Integer below(Integer bound) {
        return static_cast<Integer>(bits() % static_cast<std::uint64_t>(bound));
    }

    bool one_in(std::uint64_t odds) { return below(odds) == 0; }

    /// An element of a range that is not empty.
    template <class Range>
    const auto& pick(const Range& range) {
        return *std::next(std::begin(range), static_cast<std::ptrdiff_t>(below(std::size(range))));
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace ecsd::test
