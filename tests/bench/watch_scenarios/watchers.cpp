#include <algorithm>
#include <atomic>
#include <future>

#include <fmt/format.h>

#include "bench/ecsd_drivers/watched_world.hpp"

namespace bench {
namespace {

constexpr std::size_t moves_per_request = 1000;

/// In M entities a second.
double write_rate(WatchedWorld& world, std::size_t most_requests = 300) {
    std::vector<WatchedWorld::Move> moves(
        std::clamp<std::size_t>(world.entities.size() / moves_per_request, 1, most_requests));
    std::ranges::generate(moves, [&] { return world.next_move(moves_per_request); });
    const auto time = time_of([&] {
        for (const auto& move : moves) {
            world.writer->set(move.entities, move.positions).value();
        }
    });
    return static_cast<double>(moves.size() * moves_per_request) / time.count() / 1e6;
}

/// The server keeps the watches of a lost connection, so these end with `Unwatch`.
void end_watches(ecsd::Client& client, std::vector<ecsd::Watch>& watches) {
    watches.clear();
    client.count({}, {.limit = 0}).value();
}

double rate_beside_idle_watches(WatchedWorld& world, ecsd::Client& watcher, std::size_t count) {
    std::vector<ecsd::Watch> watches(count);
    std::ranges::generate(watches, [&] { return world.watch<Velocity>(watcher, {}); });
    check_answer(watcher.stats().value().watches == count, "ecsd");
    const double rate = write_rate(world);
    check_answer(watcher.poll({}).value() == 0, "ecsd");
    end_watches(watcher, watches);
    return rate;
}

/// Reads every change to a position, on a connection and a thread of its own.
class ActiveWatcher {
public:
    explicit ActiveWatcher(WatchedWorld& world) : world_(world), client_(world.connect()) {
        watches_.push_back(
            world.watch<Position>(client_, [this](const auto& update) { take(update); }));
        reading_ = std::async(std::launch::async, [this] { read(); });
    }

    ActiveWatcher(const ActiveWatcher&) = delete;
    ActiveWatcher& operator=(const ActiveWatcher&) = delete;
    ~ActiveWatcher() { stop_at({}); }

    void stop_at(ecsd::Sequence sequence) { last_ = sequence; }
    void join() { reading_.get(); }

private:
    void take(const ecsd::WatchUpdate<Position>& update) const {
        check_answer(!update.reset, "ecsd");
        for (const auto& [entities, positions] : update.changed) {
            const auto index = Model::index_of(positions.value().back());
            check_answer(world_.entities.at(index) == entities.back(), "ecsd");
        }
    }

    void read() {
        while (watches_.front().position().value().sequence < last_.load()) {
            client_.poll(std::chrono::milliseconds(100)).value();
        }
        end_watches(client_, watches_);
    }

    const WatchedWorld& world_;
    ecsd::Client client_;
    std::vector<ecsd::Watch> watches_;
    std::atomic<ecsd::Sequence> last_{ecsd::Sequence{UINT64_MAX}};
    std::future<void> reading_;
};

double rate_beside_active_watchers(WatchedWorld& world, std::size_t count) {
    std::vector<std::unique_ptr<ActiveWatcher>> watchers(count);
    std::ranges::generate(watchers, [&] { return std::make_unique<ActiveWatcher>(world); });
    check_answer(world.writer->stats().value().watches == count, "ecsd");
    // A hundred watchers make each request take long.
    const double rate = count < 100 ? write_rate(world) : write_rate(world, 50);
    for (const auto& watcher : watchers) {
        watcher->stop_at(world.writer->position().sequence);
    }
    for (const auto& watcher : watchers) {
        watcher->join();
    }
    return rate;
}

}  // namespace

void measure_idle_watches(Session& session) {
    session.stop_peers();
    WatchedWorld world(session.entities, session.cores);
    auto watcher = world.connect();
    const auto series =
        alternate(session.repetitions,
                  {{"ecsd", [&] { return rate_beside_idle_watches(world, watcher, 100); }},
                   {"No watch", [&] { return rate_beside_idle_watches(world, watcher, 0); }}});
    session.add_rows("Set, 100 untouched watches", "M entities/s", series,
                     {{"No watch", times(0.95)}});
    session.report.notes.emplace_back(
        "Untouched watches: each follows every Velocity, while batches of 1,000 random Positions "
        "are set.");
}

void measure_active_watchers(Session& session) {
    session.stop_peers();
    WatchedWorld world(session.entities, session.cores);
    std::vector<Variant> variants;
    for (const std::size_t count : {0, 1, 10, 100}) {
        variants.push_back({count == 0 ? "No watch" : fmt::format("{} active", count),
                            [&world, count] { return rate_beside_active_watchers(world, count); }});
    }
    const auto series = alternate(session.few_repetitions(), variants);
    for (const Series& watched : std::span(series).subspan(1)) {
        session.add_rows("Set, watchers: " + watched.peer, "M entities/s",
                         {watched, series.front()}, {});
    }
    session.report.notes.push_back(
        fmt::format("Active watchers: each has a connection and a thread, on the writer's core, "
                    "and reads every "
                    "change of Position with no rate cap; {} runs.",
                    session.few_repetitions()));
}

}  // namespace bench
