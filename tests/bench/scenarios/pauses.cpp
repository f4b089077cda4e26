#include <cstring>
#include <future>

#include <fmt/format.h>
#include <sched.h>

#include "bench/harness/scenario.hpp"
#include "bench/harness/system_calls.hpp"
#include "bench/peers/ecsd_peer.hpp"

namespace bench {
namespace {

constexpr std::chrono::microseconds probe_gap{200};
constexpr std::size_t scans_per_sample = 10;

/// Runs `work` on a thread that gives way at once to this one, with which it shares a core.
/// Meanwhile it gets single entities, and gives their delays in milliseconds.
std::vector<double> probe_during(EcsdPeer& peer, const std::function<void()>& work) {
    std::vector<double> delays;
    auto working = std::async(std::launch::async, [&] {
        const sched_param none{};
        checked(::sched_setscheduler(0, SCHED_IDLE, &none), "sched_setscheduler");
        work();
    });
    do {
        // A pause would also have delayed the requests that were due while it lasted.
        auto delay = peer.get_at_random(1, {.per_request = 1});
        do {
            delays.push_back(delay.count() * 1000);
            delay -= probe_gap;
        } while (delay >= probe_gap);
    } while (working.wait_for(probe_gap) != std::future_status::ready);
    working.get();
    return delays;
}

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
        const auto delays = probe_during(peer, work);
        p99.samples.push_back(quantile(delays, 0.99));
        return std::ranges::max(delays);
    };
    const auto series = alternate(
        session.repetitions, {{"ecsd", longest}, {"memcpy", [&] { return copy.milliseconds(); }}});
    // The round that warms up.
    p99.samples.erase(p99.samples.begin());
    session.add_rows("Longest pause beside " + load, "ms", series,
                     {{"memcpy", {Target::Kind::at_most_times_peer, 1.5}}});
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
