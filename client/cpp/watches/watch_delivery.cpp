#include <new>
#include <utility>

#include "base/failure.hpp"
#include "cpp/watches/watching.hpp"

namespace ecsd::detail {
namespace {

/// Once its time is up, a poll still reads this often while bytes keep coming. So one that never
/// waits gets a large update in a few calls, and a flood of log lines cannot hold it.
constexpr int max_late_reads = 256;

void restart_lost(Connection& connection) {
    if (!connection.is_open() || connection.is_reconnecting() || connection.is_mid_request()) {
        return;
    }
    const auto lost = connection.watches().lost();
    if (!lost.empty()) {
        connection.components().clear();
    }
    for (const SharedWatch& watch : lost) {
        if (const auto started = start_watch(connection, watch); !started && connection.is_open()) {
            connection.watches().end(watch, {started.error().code, "a watch cannot be resumed: " +
                                                                       started.error().message});
        }
    }
}

void run_callbacks(WatchSet& watches, WatchState& watch, RawWatchUpdate update) {
    const WorldPosition position = update.position;
    const bool is_outdated = update.outdated;
    // A callback that sets the parameters changes the version, and may start the watch again.
    const auto version = watch.version;
    const auto id = watch.id;
    watches.is_delivering = true;
    try {
        if (watch.handler(std::move(update), watch.stopped) && !is_outdated &&
            watch.version == version) {
            watch.options.resume = position;
        }
    } catch (...) {
        watches.is_delivering = false;
        stop_watch(watch);
        watch.error = Error{ErrorCode::unknown, "one of the watch's callbacks threw an exception"};
        throw;
    }
    watches.is_delivering = false;
    if (watch.stage == WatchState::Stage::running && watch.id == id) {
        watches.taken.push_back(id);
    }
}

// What arrives during a callback's own requests waits, so a poll always ends.
Result<std::size_t> deliver_arrivals(WatchSet& watches) {
    std::size_t count = 0;
    for (const auto limit = watches.arrivals(); count < limit && watches.arrivals() != 0; ++count) {
        auto [watch, arrival] = watches.take();
        if (!arrival) {
            stop_watch(*watch);
            watch->error = arrival.error();
            return arrival.error();
        }
        run_callbacks(watches, *watch, std::move(*arrival));
    }
    return count;
}

}  // namespace

void stop_watch(WatchState& watch) noexcept {
    const auto connection = watch.connection.lock();
    if (std::exchange(watch.stopped, true) || !connection) {
        return;
    }
    const auto id = watch.id;
    const bool is_on_server = id != 0 && watch.stage != WatchState::Stage::lost;
    connection->watches().remove(watch);
    try {
        if (is_on_server) {
            connection->watches().cancelled.push_back(id);
            connection->tell_of_watches();
        }
    } catch (const std::bad_alloc&) {
        connection->close({ErrorCode::no_connection, "memory ran out"});
    }
}

Result<std::size_t> poll_watches(Connection& connection, std::chrono::milliseconds timeout) {
    WatchSet& watches = connection.watches();
    if (watches.is_delivering) {
        return failure(ErrorCode::invalid_argument,
                       "a watch's callback cannot poll its own client");
    }
    const Deadline deadline(timeout);
    connection.tell_of_watches();
    for (int late_reads = 0; late_reads < max_late_reads;) {
        restart_lost(connection);
        if (watches.arrivals() != 0) {
            break;
        }
        const auto read = connection.read_some(deadline);
        if (watches.arrivals() != 0) {
            break;
        }
        ECSD_TRY(read);
        if (deadline.passed()) {
            late_reads = *read ? late_reads + 1 : max_late_reads;
        }
    }
    auto delivered = deliver_arrivals(watches);
    connection.tell_of_watches();
    return delivered;
}

}  // namespace ecsd::detail
