#include "net/latency_histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ecsd::net {

// A bucket is a duration's five leading bits, and how far they were shifted down.
void LatencyHistogram::add(std::chrono::nanoseconds duration) noexcept {
    const auto ns = static_cast<std::uint64_t>(std::max<std::int64_t>(duration.count(), 0));
    const auto shift = static_cast<std::size_t>(std::bit_width(ns | steps_per_doubling)) - 5;
    ++counts_[shift * steps_per_doubling + (ns >> shift)];
    const auto doublings = std::bit_width((std::max<std::uint64_t>(ns, 1) - 1) / first_bound_ns);
    ++coarse_counts_[std::min(static_cast<std::size_t>(doublings), bound_count)];
    ++total_;
    sum_ns_ += ns;
    longest_ns_ = std::max(longest_ns_, ns);
}

std::chrono::nanoseconds LatencyHistogram::percentile(double share) const noexcept {
    const auto wanted = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(total_)));
    std::size_t bucket = 0;
    for (std::uint64_t seen = counts_[0]; seen < std::min(wanted, total_);) {
        seen += counts_[++bucket];
    }
    const auto shift = std::max<std::size_t>(bucket / steps_per_doubling, 1) - 1;
    const auto highest = ((bucket - shift * steps_per_doubling + 1) << shift) - 1;
    return std::chrono::nanoseconds(std::min<std::uint64_t>(highest, longest_ns_));
}

}  // namespace ecsd::net
