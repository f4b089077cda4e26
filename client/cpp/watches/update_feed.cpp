#include <algorithm>
#include <deque>
#include <utility>

#include <ecsd/detail/update_feed.hpp>

#include "base/failure.hpp"
#include "cpp/watches/watching.hpp"
#include "types/parameters.hpp"

namespace ecsd::detail {

struct UpdateFeed::State {
    Result<void> connect(Haste haste = {});
    /// Notes why the connection is of no use, and drops it.
    void suspend(const Error& error);
    bool may_pass(ErrorCode code) const;

    Options options;
    SharedWatch watch;
    std::shared_ptr<Connection> connection;
    /// Of the last update.
    Id world;
    /// No more than one poll of the watch gives.
    std::deque<RawWatchUpdate> updates;
    std::optional<Error> outage;
    bool has_ended = false;
    std::chrono::milliseconds pause{};
    /// From the loss of a connection until the next update.
    std::optional<Outage> pacing;
};

Result<void> UpdateFeed::State::connect(Haste haste) {
    auto opened = Connection::open(options, haste);
    ECSD_TRY(opened);
    connection = *std::move(opened);
    return start_watch(*connection, watch);
}

bool UpdateFeed::State::may_pass(ErrorCode code) const {
    switch (code) {
        case ErrorCode::no_connection:
        case ErrorCode::shutting_down:
        case ErrorCode::timed_out:
            return true;
        case ErrorCode::limit_exceeded:
            // The server has too many clients.
            return !connection;
        case ErrorCode::unknown_component:
        case ErrorCode::unknown_name:
        case ErrorCode::invalid_expression:
            // A new world is empty until someone has set it up.
            return connection && connection->server().world != world;
        default:
            return false;
    }
}

void UpdateFeed::State::suspend(const Error& error) {
    has_ended = watch->stopped || !may_pass(error.code);
    outage = error;
    if (!pacing) {
        pacing.emplace(error,
                       connection ? connection->greeting_time() : std::chrono::milliseconds{});
    }
    if (connection) {
        connection->watches().remove(*watch);
        connection.reset();
    }
    pacing->put_off(pause);
    pause = Connection::longer_pause(pause);
}

Result<UpdateFeed> UpdateFeed::open(Options options, const Filter& filter,
                                    const Selection& selection, const WatchOptions& watch) {
    if (watch.resume) {
        return failure(ErrorCode::invalid_argument, "a new mirror is empty, so it cannot resume");
    }
    auto state = std::make_unique<State>();
    auto made = make_watch(filter, selection, watch, true,
                           [feed = state.get()](RawWatchUpdate&& update, const bool& /*stopped*/) {
                               feed->updates.push_back(std::move(update));
                               feed->world = feed->connection->server().world;
                               feed->outage.reset();
                               feed->pacing.reset();
                               feed->pause = {};
                               return true;
                           });
    ECSD_TRY(made);
    state->watch = *std::move(made);
    state->options = std::move(options);
    state->options.reconnect_timeout = {};
    ECSD_TRY(state->connect());
    state->world = state->connection->server().world;
    return UpdateFeed(std::move(state));
}

UpdateFeed::UpdateFeed(std::unique_ptr<State> state) : state_(std::move(state)) {}
UpdateFeed::UpdateFeed(UpdateFeed&& other) noexcept = default;

UpdateFeed& UpdateFeed::operator=(UpdateFeed&& other) noexcept {
    UpdateFeed taken(std::move(other));
    std::swap(state_, taken.state_);
    return *this;
}

UpdateFeed::~UpdateFeed() {
    if (state_) {
        stop_watch(*state_->watch);
    }
}

Result<void> UpdateFeed::wait(std::chrono::milliseconds timeout) {
    invariant(state_ != nullptr, "a mirror is not used after it has been moved from");
    State& feed = *state_;
    const Deadline deadline(timeout);
    for (bool first = true; feed.updates.empty(); first = false) {
        if (feed.has_ended) {
            return *feed.outage;
        }
        if (!first && deadline.passed()) {
            break;
        }
        if (feed.connection) {
            if (const auto polled = poll_watches(*feed.connection, deadline.left()); !polled) {
                feed.suspend(polled.error());
            }
        } else if (!feed.pacing.value().await_attempt(deadline)) {
            break;
        } else if (const auto connected = feed.connect(feed.pacing->haste(deadline)); !connected) {
            feed.suspend(connected.error());
        }
    }
    return {};
}

std::optional<RawWatchUpdate> UpdateFeed::take() {
    if (state_->updates.empty()) {
        return std::nullopt;
    }
    RawWatchUpdate update = std::move(state_->updates.front());
    state_->updates.pop_front();
    return update;
}

Result<void> UpdateFeed::set_params(Parameters params) {
    invariant(state_ != nullptr, "a mirror is not used after it has been moved from");
    State& feed = *state_;
    ECSD_TRY(check_parameters(params));
    if (feed.connection) {
        const auto changed = set_watch_params(feed.watch, params);
        if (!changed && feed.connection->is_open()) {
            return changed.error();
        }
        if (!changed) {
            feed.suspend(changed.error());
        }
    }
    if (feed.has_ended) {
        return *feed.outage;
    }
    if (!feed.connection) {
        feed.watch->outdate();
        feed.watch->options.params = std::move(params);
    }
    std::ranges::for_each(feed.updates, mark_outdated);
    return {};
}

Error UpdateFeed::reject() {
    state_->updates.clear();
    state_->suspend(failure(ErrorCode::malformed, "an update could not be applied to the mirror"));
    return *state_->outage;
}

const std::optional<Error>& UpdateFeed::outage() const {
    invariant(state_ != nullptr, "a mirror is not used after it has been moved from");
    return state_->outage;
}

}  // namespace ecsd::detail
