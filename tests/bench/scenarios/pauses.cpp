#include <cstring>
#include <functional>

#include <fmt/format.h>

#include "bench/ecsd_drivers/ecsd_peer.hpp"
#include "bench/harness/probe.hpp"
#include "bench/harness/scenario.hpp"

namespace bench {
namespace {

constexpr std::size_t scans_per_sample = 10;

/// A copy of the world's values between pages that are already there.
class WorldCopy {
public:
    explicit WorldCopy(std::size_t entities) : from_(entities * sizeof(Body)), to_(from_.size()) {}

    double milliseconds() {
        std::ranges::fill(from_, ++filling_);
        const auto time = time_of([&] { std::memcpy(to_.data(), from_.data(), from_.size()); });
        check_answer(to_ == from_, "memcpy");
        return time.count() * 1000;
    }

private:
    std::vector<unsigned char> from_;
    std::vector<unsigned char> to_;
    unsigned char filling_ = 0;
};

void measure_pauses_beside(Session& session, EcsdPeer& peer, const std::string& load,
                           const std::function<void()>& work) {
    WorldCopy copy(session.entities);
    Series p99{"ecsd"};
    const auto longest = [&] {
        // A world that has not changed needs no new snapshot.
        peer.set_at_random(1, {.per_request = 1});
        const auto delays =
            probe_during([&] { return peer.get_at_random(1, {.per_request = 1}); }, work);
        p99.samples.push_back(quantile(delays, 0.99));
        return std::ranges::max(delays);
    };
    const auto series = alternate(
        session.repetitions, {{"ecsd", longest}, {"memcpy", [&] { return copy.milliseconds(); }}});
    // The round that warms up.
    p99.samples.erase(p99.samples.begin());
    session.add_rows("Longest pause beside " + load, "ms", series,
                     {{"memcpy", at_most_times(1.5)}});
    session.add_rows("p99 delay beside " + load, "ms", {p99, series.back()}, {});
    session.report.notes.push_back(fmt::format("Pauses beside {}: the longest of all was {} ms.",
                                               load,
                                               rounded(std::ranges::max(series.front().samples))));
}

}  // namespace

void measure_pauses(Session& session) {
    session.stop_peers();
    EcsdPeer peer(session.cores, session.entities, Durability::synced);
    peer.load();
    peer.compact();
    auto other = peer.world().connect();
    measure_pauses_beside(session, peer, "a scanning client", [&] {
        for (std::size_t scan = 0; scan < scans_per_sample; ++scan) {
            peer.world().check(other.query<Position, Velocity>().value(), peer.model());
        }
    });
    measure_pauses_beside(session, peer, "a snapshot", [&] { other.snapshot().value(); });
    session.report.notes.push_back(fmt::format(
        "Pauses: with --data, a get of one entity {} us after each reply. A sample lasts {} whole "
        "reads, or one snapshot, whose writer shares the server's core. The p99 also counts the "
        "requests that a pause held back. The memcpy is of {} bytes an entity.",
        probe_gap.count(), scans_per_sample, sizeof(Body)));
}

}  // namespace bench
