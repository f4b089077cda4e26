#include <utility>

#include "base/failure.hpp"
#include "cpp/requests/outgoing_request.hpp"
#include "cpp/watches/watching.hpp"

namespace ecsd::detail {
namespace {

/// For a watch that no socket carries. If this fails, the next poll starts it as it was.
Result<void> restart_with(Connection& connection, const SharedWatch& watch, Parameters params) {
    watch->outdate();
    std::swap(watch->options.params, params);
    connection.components().clear();
    auto started = start_watch(connection, watch);
    if (!started) {
        watch->options.params = std::move(params);
        connection.watches().add_lost(watch);
    }
    return started;
}

}  // namespace

Result<void> set_watch_params(const SharedWatch& watch, Parameters params) {
    using Stage = WatchState::Stage;
    const auto connection = watch->connection.lock();
    if (watch->stopped || !connection) {
        return failure(ErrorCode::invalid_argument,
                       "this watch has ended, so its parameters cannot be set");
    }
    if (watch->stage == Stage::running) {
        // If it is sent again over a new socket, it finds no watch there and does nothing.
        const auto changed = OutgoingRequest::call(*connection, Rewatch{watch->id, params});
        if (!changed && (watch->stage == Stage::lost || !connection->is_open())) {
            watch->outdate();
        }
        ECSD_TRY(changed);
    }
    if (watch->stage == Stage::ending) {
        return watch->arrived.back().error();
    }
    if (watch->stage == Stage::lost) {
        return restart_with(*connection, watch, std::move(params));
    }
    watch->options.params = std::move(params);
    return {};
}

}  // namespace ecsd::detail
