// The parts of Connection that find a cluster's leader, and notice when it has been replaced.

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "base/failure.hpp"
#include "cpp/connection/connection.hpp"

namespace ecsd::detail {

Result<std::shared_ptr<Connection>> Connection::open_member() const {
    auto other = pinned_to(destination_);
    other->options_.status_only = true;
    return first_dial(std::move(other));
}

std::shared_ptr<Connection> Connection::pinned_to(const Destination& destination) const {
    auto other = std::make_shared<Connection>(Roster({destination}), trust_, options_);
    other->options_.at.clear();
    other->options_.position.reset();
    return other;
}

Result<void> Connection::seek(const Greeter& greet, std::chrono::milliseconds timeout,
                              Deadline deadline, Haste haste) {
    const auto attempt = [&](const Destination& destination,
                             std::optional<std::chrono::milliseconds> limit) -> Result<void> {
        destination_ = destination;
        limit = limit ? std::min(*limit, haste.per_address) : limit;
        if (limit && reads_past()) {
            // The past may take long to rebuild, and a leader's silence must not be taken for that.
            ECSD_TRY(look_at(destination, *std::exchange(limit, std::nullopt)));
        }
        return greet(std::min({timeout, haste.per_address, limit.value_or(timeout)}));
    };
    ECSD_TRY(roster_.find(attempt, Deadline(std::min(deadline.left(), haste.deadline.left()))));
    if (roster_.has_choice() && !options_.status_only) {
        stream_->keep_watch([this] { return mind_silence(); });
    }
    return {};
}

Result<void> Connection::check_is_no_replica(const ServerInfo& server) const {
    if (roster_.has_choice() && !options_.status_only && !server.leader.empty()) {
        return failure(ErrorCode::no_connection,
                       "it is a replica; to read from it, give its address alone");
    }
    return {};
}

Result<WorldPosition> Connection::look_at(const Destination& destination,
                                          std::chrono::milliseconds limit) const {
    const auto other = pinned_to(destination);
    ECSD_TRY(other->dial(limit));
    ECSD_TRY(check_is_no_replica(other->server_));
    return other->position_;
}

Result<void> Connection::mind_silence() {
    // A ping costs less than a greeting to each of the others.
    if (in_flight_.empty() && !mid_request_ && !reads_past()) {
        auto ping = RequestFrameBuilder(memory(), false).finish(false);
        in_flight_.push_back({.number = own_number,
                              .reply = std::make_shared<ReplyDecoder>(),
                              .may_have_run = true});
        return write(ping, own_number, false);
    }
    std::uint64_t epoch = 0;
    const auto attempt = [&](const Destination& other,
                             std::optional<std::chrono::milliseconds> limit) -> Result<void> {
        const auto position = look_at(other, limit.value_or(options_.connect_timeout));
        ECSD_TRY(position);
        epoch = position->epoch;
        return {};
    };
    if (roster_.ask_others(destination_, attempt) && epoch != position_.epoch) {
        return failure(ErrorCode::no_connection, "the server is silent, and another member leads");
    }
    return {};
}

}  // namespace ecsd::detail
