#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace ecsd::net {

/// Counts durations in a fixed space, to within a sixteenth of each.
class LatencyHistogram {
public:
    void add(std::chrono::nanoseconds duration) noexcept;

    /// A duration that this share of those added, from 0 to 1, did not exceed.
    std::chrono::nanoseconds percentile(double share) const noexcept;

private:
    static constexpr std::size_t steps_per_doubling = 16;

    std::array<std::uint64_t, 64 * steps_per_doubling> counts_{};
    std::uint64_t total_ = 0;
    std::uint64_t longest_ns_ = 0;
};

}  // namespace ecsd::net
