#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "bench/workloads/workload.hpp"
#include "support/random.hpp"

namespace bench {

/// What a leaderboard should hold. No two scores are equal, and each is exact as a double.
class Scores {
public:
    explicit Scores(std::size_t players) : scores_(players) { change(consecutive(0, players)); }

    std::size_t size() const { return scores_.size(); }
    std::int64_t operator[](std::uint32_t index) const { return scores_[index]; }

    std::uint32_t index_of(std::int64_t score) const {
        return static_cast<std::uint32_t>(static_cast<std::size_t>(score) % size());
    }

    /// Moves each of these players to a random place in the order.
    void change(Indexes indexes) {
        for (const auto index : indexes) {
            scores_[index] = static_cast<std::int64_t>(random_.below(1'000'000U) * size() + index);
        }
        sorted_.clear();
    }

    /// Models of the same size pick the same players, in the same order.
    std::vector<std::uint32_t> pick(std::size_t count) {
        return pick_below(size(), count, random_);
    }

    std::span<const std::int64_t> top(std::size_t count) {
        return sorted().first(std::min(count, size()));
    }

    /// How many have a higher score.
    std::size_t rank_of(std::uint32_t index) {
        const auto all = sorted();
        return std::ranges::lower_bound(all, scores_[index], std::greater{}) - all.begin();
    }

private:
    std::span<const std::int64_t> sorted() {
        if (sorted_.empty()) {
            sorted_ = scores_;
            std::ranges::sort(sorted_, std::greater{});
        }
        return sorted_;
    }

    ecsd::test::Random random_{1};
    std::vector<std::int64_t> scores_;
    std::vector<std::int64_t> sorted_;
};

}  // namespace bench
