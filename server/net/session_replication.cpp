// The parts of Session that serve a replica, or a replica's client.

#include <algorithm>
#include <utility>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "commands/command_table.hpp"
#include "net/session.hpp"
#include "replication/leader/sender.hpp"
#include "replication/replica/replica.hpp"
#include "replication/stream.hpp"
#include "wire/features.hpp"

namespace ecsd::net {

Result<void> Session::take_from_replica(const wire::Replication& piece) {
    if (!sender_) {
        if (!commands::to_back_up.are_met_by(*peer_.rights)) {
            return commands::to_back_up.refusal(*peer_.rights, "following as a replica");
        }
        if (service_.source == nullptr) {
            return missing_feature(journal_feature);
        }
        if (counters_.requests > 0 || open_request_) {
            return failure(ErrorCode::malformed, "a replica's connection takes no requests");
        }
        auto opened = service_.source->open(wake_, is_status_only_);
        ECSD_TRY(opened);
        sender_ = std::move(*opened);
        remark(log::Level::info, "is followed by");
    }
    return sender_->take(piece);
}

void Session::send_to_replica() {
    while (sender_ && (!outbox_.is_full() || sender_->error() != nullptr)) {
        const auto bytes = sender_->next();
        if (!bytes) {
            end(bytes.error());
        } else if (bytes->empty()) {
            return;
        } else {
            outbox_.push_committed(replication::stream_frame(*bytes, &service_.buffers));
        }
    }
}

Result<bool> Session::wait_for(const std::optional<WorldPosition>& position) {
    replication::Replica& replica = *service_.replica;
    const auto wait = std::exchange(position_wait_, std::nullopt);
    if (replica.is_ready() &&
        (!position || replica.includes(*position) || !replica.may_reach(*position) ||
         (wait && replica.has_all_as_of(wait->probe)))) {
        return false;
    }
    const auto limit = service_.limits.lag_wait;
    if (!wait) {
        position_wait_ = {service_.now() + limit, replica.probe()};
    } else if (service_.now() < wait->deadline) {
        position_wait_ = {wait->deadline, wait->probe};
    } else if (!replica.is_ready()) {
        return failure(ErrorCode::behind, "this replica is still being seeded; try again");
    } else {
        return failure(ErrorCode::behind,
                       "this replica is at {}, and did not reach {} within {} (--max-lag-wait); "
                       "try again, or ask its leader",
                       to_string(WorldPosition{service_.epoch, service_.store.sequence()}),
                       to_string(position.value()), duration_text(limit));
    }
    auto& first = service_.first_lag_deadline;
    first = std::min(first.value_or(Instant::max()), position_wait_->deadline);
    return true;
}

// A reply has a sequence number and no epoch, so a connection can show only one epoch.
void Session::leave_epoch(bool is_seeded) {
    if (state_ == State::serving && (is_seeded || (!past_ && !sender_))) {
        end(failure(ErrorCode::shutting_down, "{}; connect again",
                    is_seeded ? "this replica has been seeded again"
                              : "this replica's leader has restarted"));
        wake();
    }
}

}  // namespace ecsd::net
