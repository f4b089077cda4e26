#include "cpp/searches/search_reader.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/failure.hpp"
#include "cpp/connection/roster.hpp"
#include "cpp/replies/output_decoder.hpp"
#include "history/search_codec.hpp"
#include "history/wire_parts.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {
namespace {

/// The server also ends a feed with `timed_out`, if its client has long taken nothing.
bool can_feed_outlast(const Error& error) {
    return error.code == ErrorCode::no_connection || error.code == ErrorCode::shutting_down ||
           error.code == ErrorCode::timed_out || error.code == ErrorCode::behind;
}

}  // namespace

Result<std::unique_ptr<SearchReader>> SearchReader::open(const Connection& client, Search search) {
    ECSD_TRY(check_search(search));
    if (!client.has_feature(past_feature)) {
        return missing_feature(past_feature);
    }
    auto reader = std::make_unique<SearchReader>(std::move(search), client.reconnect_timeout());
    ECSD_TRY(reader->connect(client));
    if (reader->search_.follow && !reader->search_.since && !reader->received_) {
        reader->taken_ = reader->received_ = reader->connection_->position();
    }
    return reader;
}

SearchReader::SearchReader(Search search, std::chrono::milliseconds reconnect_timeout)
    : search_(std::move(search)),
      received_(search_.resume),
      taken_(search_.resume),
      reconnect_timeout_(reconnect_timeout) {}

Result<void> SearchReader::connect(const Connection& model, Haste haste) {
    decoder_ = {};
    partial_.clear();
    if (received_) {
        search_.since.reset();
        search_.resume = received_;
    }
    auto connection = model.open_search(
        {[this](flatbuffers::FlatBufferBuilder& builder) {
             return encode_search(builder, search_);
         },
         [this](const Frame& frame) { return receive(*frame.message().body_as_Events()); }},
        haste);
    ECSD_TRY(connection);
    connection_ = std::move(*connection);
    return {};
}

Result<std::optional<events::Event>> SearchReader::next(Deadline deadline) {
    while (ready_.empty() && !end_) {
        taken_ = received_;
        const auto read = outage_ ? Result<bool>{false} : connection_->read_some(deadline);
        auto goes_on = !read && !end_ ? begin_outage(read.error()) : Result<void>{};
        goes_on = goes_on ? reconnect(deadline) : goes_on;
        if (!goes_on) {
            end_ = std::move(goes_on);
        }
        if (deadline.passed()) {
            break;
        }
    }
    if (end_) {
        connection_.reset();
    }
    if (ready_.empty()) {
        ECSD_TRY(end_.value_or(Result<void>{}));
        return std::optional<events::Event>{};
    }
    std::optional event{std::move(ready_.front())};
    ready_.pop_front();
    taken_ = event->position ? event->position : taken_;
    return event;
}

Result<void> SearchReader::begin_outage(const Error& loss) {
    const bool can_go_on =
        search_.follow ? can_feed_outlast(loss) : is_handover(loss) && !is_answered_;
    give_up_at_ = give_up_at_.value_or(Deadline(reconnect_timeout_));
    if (!can_go_on || give_up_at_->passed()) {
        return loss;
    }
    outage_.emplace(loss, connection_->greeting_time()).put_off(pause_);
    return {};
}

Result<void> SearchReader::reconnect(Deadline by) {
    while (outage_ && outage_->await_attempt(by)) {
        pause_ = Connection::longer_pause(pause_);
        const auto connected = connect(*connection_, outage_->haste(by));
        const auto patience = give_up_at_ ? give_up_at_->left() : reconnect_timeout_;
        if (connected) {
            outage_.reset();
        } else if (patience.count() > 0 && can_feed_outlast(connected.error())) {
            outage_->put_off(std::min(pause_, patience));
        } else {
            return failure(connected.error().code, "{}, and it cannot be resumed: {}",
                           outage_->loss().message, connected.error().message);
        }
    }
    return {};
}

Result<void> SearchReader::receive(const wire::Events& message) {
    auto events = decoder_.decode(message);
    ECSD_TRY(events);
    is_answered_ = true;
    for (auto& event : *events) {
        accept(std::move(event));
    }
    if (const auto position = events::decode_position(message.position())) {
        received_ = position;
        give_up_at_.reset();
        pause_ = {};
    }
    if (message.done()) {
        end_ = message.error() != nullptr ? decode_error(*message.error()) : Result<void>{};
    }
    return {};
}

void SearchReader::accept(events::Event event) {
    if (search_.follow && is_repeat(event)) {
        return;
    }
    const bool is_whole =
        !search_.follow || event.position || (event.remark() != nullptr && partial_.empty());
    received_ = event.position ? event.position : received_;
    partial_.push_back(std::move(event));
    if (is_whole) {
        std::ranges::move(partial_, std::back_inserter(ready_));
        partial_.clear();
    }
}

bool SearchReader::is_repeat(const events::Event& event) {
    if (event.position && event.position != received_) {
        marks_.clear();
    }
    if (event.mark() == nullptr || !event.heading) {
        return false;
    }
    const bool is_known = std::ranges::any_of(marks_, [&](const events::Event& known) {
        return known.kind == event.kind && known.mark()->label == event.mark()->label &&
               known.heading->time == event.heading->time;
    });
    if (!is_known) {
        marks_.push_back(event);
    }
    return is_known;
}

}  // namespace ecsd::detail
