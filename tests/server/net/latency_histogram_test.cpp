#include "net/latency_histogram.hpp"

#include <algorithm>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test {

using std::chrono::nanoseconds;

TEST_CASE("a percentile is at most a sixteenth above that of the sorted samples") {
    const auto seed = GENERATE(range(1, 9));
    Random random(seed);
    net::LatencyHistogram histogram;
    std::vector<std::int64_t> samples(1024);
    for (auto& sample : samples) {
        const auto shift = 1 + random.below(63);
        sample = static_cast<std::int64_t>(random.bits() >> shift);
        histogram.add(nanoseconds(sample));
    }
    std::ranges::sort(samples);

    for (std::size_t rank = 1; rank <= samples.size(); ++rank) {
        const auto exact = samples[rank - 1];
        const auto found = histogram.percentile(static_cast<double>(rank) / 1024).count();
        REQUIRE(found >= exact);
        REQUIRE(found - exact <= exact / 16);
    }
    CHECK(histogram.percentile(1).count() == samples.back());
}

TEST_CASE("a duration is counted under the first bound that it does not exceed") {
    using net::LatencyHistogram;
    LatencyHistogram histogram;
    histogram.add(nanoseconds(0));
    std::uint64_t sum_ns = 0;
    for (std::size_t i = 0; i <= LatencyHistogram::bound_count; ++i) {
        const auto bound_ns = LatencyHistogram::first_bound_ns << i;
        for (const auto ns : {bound_ns - 1, bound_ns, bound_ns + 1}) {
            histogram.add(nanoseconds(ns));
            sum_ns += ns;
        }
    }
    std::vector<std::uint64_t> expected(LatencyHistogram::bound_count, 3);
    expected.push_back(4);
    CHECK(std::ranges::equal(histogram.coarse_counts(), expected));
    CHECK(histogram.sum_ns() == sum_ns);
}

TEST_CASE("a histogram copes with no durations and with extreme ones") {
    net::LatencyHistogram histogram;
    CHECK(histogram.percentile(0.5).count() == 0);
    histogram.add(nanoseconds(-5));
    histogram.add(nanoseconds::max());
    CHECK(histogram.percentile(0.5).count() == 0);
    CHECK(histogram.percentile(1) == nanoseconds::max());
}

}  // namespace ecsd::test
