#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

namespace ecsd::net {

/// Counts durations in a fixed space, to within a sixteenth of each.
class LatencyHistogram {
public:
    /// Of the coarse histogram: the powers of two from about 1 us to about 17 s.
    static constexpr std::size_t bound_count = 25;
    static constexpr std::uint64_t first_bound_ns = 1024;

    void add(std::chrono::nanoseconds duration) noexcept;

    /// A duration that this share of those added, from 0 to 1, did not exceed.
    std::chrono::nanoseconds percentile(double share) const noexcept;

    /// How many were at most `first_bound_ns << i` and above the bound before, then all others.
    std::span<const std::uint64_t> coarse_counts() const noexcept { return coarse_counts_; }
    std::uint64_t sum_ns() const noexcept { return sum_ns_; }

private:
    static constexpr std::size_t steps_per_doubling = 16;

    std::array<std::uint64_t, 64 * steps_per_doubling> counts_{};
    std::array<std::uint64_t, bound_count + 1> coarse_counts_{};
    std::uint64_t total_ = 0;
    std::uint64_t sum_ns_ = 0;
    std::uint64_t longest_ns_ = 0;
};

}  // namespace ecsd::net
