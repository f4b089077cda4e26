#include "cpp/requests/outgoing_request.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "base/failure.hpp"
#include "base/note.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {
namespace {

/// A builder needs room to spare, below FlatBuffers' own limit.
constexpr std::uint64_t max_request_frame_bytes = gibibyte;

}  // namespace

Result<Outcome> OutgoingRequest::call(Connection& connection, const Action& action) {
    OutgoingRequest request(connection, true);
    request.add(action);
    const auto reply = request.finish();
    connection.read_until([&reply] { return reply->done(); });
    if (reply->error()) {
        return *reply->error();
    }
    return reply->take_outcome(0);
}

OutgoingRequest::OutgoingRequest(Connection& connection, bool streams)
    : connection_(connection),
      streams_(streams),
      frame_(connection.memory(), streams),
      encoder_(frame_, reply_->plan(), max_frame(),
               {connection.components(),
                [this](std::string_view name) { return fetch(connection_, name); }},
               [this](RequestFrame frame) { return take(std::move(frame)); }) {}

OutgoingRequest::~OutgoingRequest() {
    if (staged_) {
        connection_.close({ErrorCode::no_connection, "a staged batch was abandoned"});
    }
}

std::size_t OutgoingRequest::unsent_bytes() const {
    return held_bytes_ + (frame_.empty() ? 0 : frame_.size());
}

Place OutgoingRequest::add(const Action& action) {
    Place place{reply_->id(), commands_++, {encoder_.spawned(), 0}};
    // Also in a batch that has failed, so that asking for a pending handle is no mistake.
    if (const auto* spawn = std::get_if<Spawn>(&action)) {
        place.spawned.count = static_cast<std::uint32_t>(
            std::min<std::size_t>(spawn->count, std::numeric_limits<std::uint32_t>::max()));
    }
    if (reply_->done()) {
        return place;
    }
    try {
        if (const auto added = encoder_.add(action); !added) {
            fail({added.error().code, added.error().message, place.command});
        }
    } catch (const std::bad_alloc&) {
        fail({ErrorCode::limit_exceeded, "memory ran out"});
        throw;
    }
    return place;
}

void OutgoingRequest::set_note(std::string_view text) {
    if (const auto checked = check_note(text); !checked) {
        fail(checked.error());
        return;
    }
    note_ = text;
}

Result<void> OutgoingRequest::stage() {
    if (!staged_ && !reply_->done()) {
        // Later commands may use any component, and there is no asking in mid-request.
        connection_.components().clear();
        if (const auto described = call(connection_, Describe{Names{}, true}); !described) {
            fail({described.error().code, described.error().message});
        }
    }
    if (!reply_->done()) {
        if (const auto sent = send_held(true); !sent) {
            fail(sent.error());
        }
        connection_.read_available();
    }
    if (reply_->done()) {
        finish();
        return *reply_->error();
    }
    return {};
}

std::shared_ptr<ReplyDecoder> OutgoingRequest::finish(Departure departure) {
    departure_ = departure;
    if (!reply_->done()) {
        if (const auto sent = send_held(false); !sent) {
            fail(sent.error());
        }
    } else if (staged_) {
        // The server refused it early, and discards frames up to the last.
        (void)send(RequestFrameBuilder(connection_.memory(), false).finish(false));
    }
    return reply_;
}

Result<Component> OutgoingRequest::fetch(Connection& connection, std::string_view name) {
    if (connection.is_mid_request()) {
        return connection.components().match(name);
    }
    auto outcome = call(connection, Describe{Names{name}, true});
    ECSD_TRY(outcome);
    auto components = to_components(std::move(*outcome));
    if (components.size() != 1) {
        const Error error = malformed("the wrong number of descriptions");
        connection.close(error);
        return error;
    }
    return std::move(components.front());
}

Result<void> OutgoingRequest::take(RequestFrame frame) {
    if (streams_) {
        return send(std::move(frame));
    }
    held_bytes_ += held_.emplace_back(std::move(frame)).size();
    return {};
}

Result<void> OutgoingRequest::send(RequestFrame frame) {
    if (!staged_) {
        ECSD_TRY(connection_.begin(reply_));
        staged_ = true;
    }
    const bool more = frame.more();
    auto sent = connection_.send(std::move(frame), departure_);
    staged_ = more && sent;
    return sent;
}

Result<void> OutgoingRequest::send_held(bool more) {
    const bool journals_all =
        (journals_all_ || connection_.journals_all()) && reply_->plan().has_effect();
    if (journals_all) {
        reply_->plan().need(sampled_feature);
    }
    ECSD_TRY(check_features());
    held_bytes_ = 0;
    try {
        for (RequestFrame& frame : std::exchange(held_, {})) {
            ECSD_TRY(send(std::move(frame)));
        }
        if (more) {
            return send(frame_.finish(true));
        }
        const RequestPlan& plan = reply_->plan();
        std::string_view note;
        if (plan.has_effect()) {
            note = note_ ? *note_ : connection_.note();
        }
        if (const auto ending = RequestFrameBuilder::ending_bytes(note, plan.features);
            ending != 0 && frame_.size() + ending > max_frame()) {
            ECSD_TRY(send(frame_.finish(true)));
        }
        return send(frame_.finish(false, note, plan.features, journals_all));
    } catch (const std::bad_alloc&) {
        fail({ErrorCode::limit_exceeded, "memory ran out"});
        throw;
    }
}

// An older server would refuse too, but could not say what to do about it.
Result<void> OutgoingRequest::check_features() const {
    for (const std::string_view feature : reply_->plan().features) {
        if (feature == journal_feature && connection_.has_feature(replay_feature)) {
            return failure(ErrorCode::read_only,
                           "this world is a replay, and has no journal of its own; fork a writable "
                           "one with `ecsd replay DIR --into NEW`");
        }
        if (!connection_.has_feature(feature)) {
            return missing_feature(feature);
        }
    }
    return {};
}

std::size_t OutgoingRequest::max_frame() const {
    return std::min(connection_.server().limits.frame_bytes, max_request_frame_bytes);
}

// A request that is wrong on this side looks fine to the server, which must never commit it.
void OutgoingRequest::fail(Error error) {
    const bool answered = reply_->done();
    if (staged_ && !answered) {
        staged_ = false;
        connection_.close({ErrorCode::no_connection, "a staged batch was wrong"});
    }
    if (!answered) {
        reply_->fail(std::move(error));
    }
    held_.clear();
    held_bytes_ = 0;
}

}  // namespace ecsd::detail
