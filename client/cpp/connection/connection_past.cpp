// The parts of Connection that lead to the past: a world as it was, or a search of history.

#include <optional>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "cpp/connection/connection.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {

Result<std::shared_ptr<Connection>> Connection::open_at(std::string_view moment) const {
    if (moment.empty()) {
        return failure(ErrorCode::invalid_argument, "a moment cannot be empty");
    }
    auto other = another();
    other->options_.at = moment;
    return first_dial(std::move(other));
}

Result<std::shared_ptr<Connection>> Connection::open_search(SearchLink search, Haste haste) const {
    auto other = another();
    other->options_.at.clear();
    other->options_.reconnect_timeout = {};
    other->search_ = std::move(search);
    return first_dial(std::move(other), haste);
}

std::shared_ptr<Connection> Connection::another() const {
    auto other = std::make_shared<Connection>(roster_, trust_, options_);
    // The address may lead to another replica, or to this one after a crash.
    other->options_.position = server_.leader.empty() ? std::nullopt : std::optional(position());
    return other;
}

// A server of release 1.0 ignores what it does not know of a Hello, and would show the present.
Result<void> Connection::check_past() const {
    if (reads_past() && !has_feature(past_feature)) {
        return missing_feature(past_feature);
    }
    if (!options_.at.empty() && !server_.at) {
        return malformed("a welcome that does not say which moment it shows");
    }
    return {};
}

}  // namespace ecsd::detail
