// The parts of Connection that get it a socket, and carry on after one is lost.

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cpp/connection/connection.hpp"
#include "cpp/connection/greeting.hpp"
#include "wire/features.hpp"

namespace ecsd::detail {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds least_pause{10};
constexpr milliseconds longest_pause{1000};
/// So that the last attempt too can succeed, or find the true reason why not.
constexpr milliseconds least_attempt{250};

/// The server says what it knows only of a retry that writes, so this one has a write. It never
/// gets that far: its first command always refuses it.
RequestFrame inquiry_frame(FrameMemory* memory) {
    RequestFrameBuilder frame(memory, false);
    auto& builder = frame.builder();
    frame.add_command(wire::CreateExpectCount(builder, wire::CreateFilter(builder),
                                              std::numeric_limits<std::int64_t>::max()));
    frame.add_command(wire::CreateDespawn(builder, wire::Target::HandleList,
                                          wire::CreateHandleList(builder).Union()));
    return frame.finish(false);
}

Error too_large_to_repeat() {
    return failure(ErrorCode::not_applied,
                   "the connection was lost, and a request of more than {} cannot be sent again",
                   byte_size(Connection::max_kept_bytes));
}

/// Why a request cannot go on over a new connection, if it cannot.
std::optional<Error> obstacle(const Unanswered& request) {
    const Repeat repeat = request.reply->plan().repeat;
    if (request.may_have_run && repeat == Repeat::never) {
        return failure(
            ErrorCode::outcome_unknown,
            "the connection was lost before the reply, so this may or may not have been done");
    }
    if (repeat == Repeat::freely && request.reply->gave_chunks()) {
        return failure(ErrorCode::no_connection,
                       "the connection was lost in the middle of the reply");
    }
    if (!request.all_kept && !request.may_have_had_effect()) {
        return too_large_to_repeat();
    }
    return std::nullopt;
}

}  // namespace

milliseconds Connection::longer_pause(milliseconds pause) {
    return std::clamp(pause * 2, least_pause, longest_pause);
}

Result<void> Connection::dial(std::chrono::milliseconds timeout) {
    stream_.reset();
    welcomed_ = false;
    refused_ = false;
    watches_.lose_all();
    const auto began = std::chrono::steady_clock::now();
    auto socket = Socket::connect(destination_, trust_, Deadline(timeout));
    ECSD_TRY(socket);
    socket->keep_alive(options_.timeout);
    if (!options_.at.empty()) {
        // The welcome comes only once that world has been rebuilt.
        timeout = std::max(timeout, options_.timeout);
    }
    stream_ = std::make_unique<FrameStream>(
        std::move(*socket), *memory_, [this](Frame frame) { return receive(std::move(frame)); },
        FrameStream::Limits{max_greeting_bytes, timeout});
    const auto hello = encode_hello(options_, id_, memory(), search_.encode);
    ECSD_TRY(hello);
    Bytes bytes = hello->bytes();
    ECSD_TRY(stream_->write({&bytes, 1}));
    ECSD_TRY(stream_->read_until([this] { return welcomed_; }));
    greeting_time_ = std::chrono::ceil<milliseconds>(std::chrono::steady_clock::now() - began);
    return {};
}

Error Connection::explain_greeting(const Error& error) const {
    const bool is_about_past =
        reads_past() && (refused_ || error.code == ErrorCode::invalid_argument);
    if (!stream_ || is_about_past) {
        return error;
    }
    const auto address = to_string(destination_.address);
    const bool garbled = !refused_ && (error.code == ErrorCode::malformed ||
                                       error.code == ErrorCode::limit_exceeded);
    const bool hung_up = !refused_ && error.code == ErrorCode::no_connection;
    std::string advice;
    if ((garbled || hung_up) && destination_.address.path.empty() && !destination_.address.tls) {
        advice = fmt::format("; if it listens there with TLS, write tls:{}", address);
    }
    if (garbled) {
        return failure(ErrorCode::malformed, "{} does not answer as an ecsd server would: {}{}",
                       address, error.message, advice);
    }
    return {.code = error.code,
            .message = fmt::format("cannot connect to {}: {}{}", address, error.message, advice),
            .leader = error.leader};
}

Result<void> Connection::receive_welcome(const wire::Message& message) {
    const auto* table = message.body_as_Welcome();
    if (table == nullptr) {
        return malformed("something other than a welcome");
    }
    auto welcome = decode_welcome(*table);
    ECSD_TRY(welcome);
    if (auto usable = check_is_no_replica(welcome->server); !usable) {
        refused_ = true;
        return usable;
    }
    server_ = std::move(welcome->server);
    server_.address = to_string(destination_.address);
    options_.world = server_.world;
    ECSD_TRY(check_past());
    position_ = welcome->position;
    watched_ = {};
    welcomed_ = true;
    stream_->set_limits(
        {std::min<std::uint64_t>(max_frame_bytes, options_.max_reply_bytes), options_.timeout});
    return {};
}

bool Connection::can_resume_after(const Error& error) const {
    // The server takes a place in the past back from a client that is idle, or has had it long.
    const bool lost_its_place = server_.at && refused_ && error.code == ErrorCode::timed_out;
    return reconnects() && (error.code == ErrorCode::no_connection ||
                            error.code == ErrorCode::shutting_down || lost_its_place);
}

milliseconds Connection::next_pause() {
    // Clients that lost the same server come back at different times.
    const auto jitter = pause_ * static_cast<int>(id_.low % 50) / 100;
    const auto pause = std::min(std::exchange(pause_, longer_pause(pause_)) - jitter, patience_);
    patience_ -= pause;
    return pause;
}

Result<void> Connection::begin_outage(const Error& loss) {
    if (patience_ <= milliseconds::zero()) {
        return give_up(loss, loss);
    }
    stream_.reset();
    watches_.lose_all();
    outage_.emplace(loss, greeting_time_).put_off(next_pause());
    return {};
}

Error Connection::give_up(const Error& loss, const Error& last) const {
    return failure(loss.code, "{}, and {} ms of reconnecting did not help: {}", loss.message,
                   options_.reconnect_timeout.count(), last.message);
}

Result<void> Connection::resume(std::optional<Deadline> deadline) {
    const Deadline by = deadline.value_or(Haste{}.deadline);
    Outage& outage = outage_.value();
    const Error loss = outage.loss();
    while (outage.await_attempt(by)) {
        const Deadline end(patience_);
        const auto greeted =
            seek([this](milliseconds timeout) { return greet_again(timeout); },
                 std::min(options_.connect_timeout, std::max(end.left(), least_attempt)), end,
                 outage.haste(by));
        patience_ = end.left();
        if (!greeted && !may_pass(greeted.error().code)) {
            return failure(greeted.error().code, "{}, and it cannot be resumed: {}", loss.message,
                           greeted.error().message);
        }
        auto resumed = greeted ? send_again() : greeted;
        if (resumed || (greeted && !can_resume_after(resumed.error()))) {
            outage_.reset();
            return resumed;
        }
        if (patience_ <= milliseconds::zero()) {
            return give_up(loss, resumed.error());
        }
        stream_.reset();
        outage.put_off(next_pause());
    }
    return {};
}

// A greeting has one position. The server needs `retry_from_` to judge retries, and the latest
// position to tell whether history was lost. Where the two differ, it takes two greetings.
Result<void> Connection::greet_again(milliseconds timeout) {
    if (!retry_from_ && std::ranges::any_of(in_flight_, &Unanswered::may_have_run)) {
        retry_from_ = position_;
    }
    WorldPosition seen = position();
    if (server_.at) {
        // By now `1h` is another moment, and a label may be.
        seen = position_;
        options_.at = std::to_string(number(seen.sequence));
        retry_from_.reset();
    } else if (has_feature(replay_feature)) {
        // Any client may have moved it back since.
        seen.sequence = {};
        retry_from_.reset();
    }
    options_.position = seen;
    ECSD_TRY(dial(timeout));
    if (!retry_from_ || *retry_from_ == seen) {
        return {};
    }
    const WorldPosition checked = position_;
    options_.position = retry_from_;
    auto dialled = dial(timeout);
    if (position_.epoch != checked.epoch) {
        position_ = checked;
        return failure(ErrorCode::no_connection, "the server restarted again");
    }
    return dialled;
}

Result<void> Connection::send_again() {
    ++reconnections_;
    open_on_wire_ = false;
    std::erase_if(in_flight_, [this](const Unanswered& request) {
        auto error = obstacle(request);
        if (!error && request.number != own_number) {
            request.reply->restart();
            return false;
        }
        kept_bytes_ -= request.kept_bytes;
        request.reply->fail(error.value_or(Error{}));
        return true;
    });
    if (in_flight_.empty()) {
        patience_ = options_.reconnect_timeout;
    }
    follow_again();
    for (Unanswered& request : in_flight_) {
        if (request.may_have_run) {
            request.form = request.all_kept ? Unanswered::Form::retry : Unanswered::Form::inquiry;
        }
    }
    forget_retry_position();
    // Replies take requests off the front meanwhile.
    for (auto left = in_flight_.size(); left != 0; left = std::min(left - 1, in_flight_.size())) {
        ECSD_TRY(send_again(left));
    }
    return {};
}

Result<void> Connection::send_again(std::size_t from_back) {
    Unanswered& request = in_flight_[in_flight_.size() - from_back];
    const auto number = request.number;
    const bool retry = request.may_have_run;
    if (!request.all_kept) {
        auto inquiry = inquiry_frame(memory());
        return write(inquiry, number, true);
    }
    // An early refusal would free them in the middle of a write.
    auto frames = std::exchange(request.frames, {});
    Result<void> written;
    for (auto frame = frames.begin(); written && frame != frames.end(); ++frame) {
        written = write(*frame, number, retry);
    }
    if (in_flight_.size() >= from_back) {
        request.may_have_run = retry || (written && !frames.empty() && !frames.back().more());
        request.frames = std::move(frames);
    }
    return written;
}

void Connection::follow_again() {
    if (!following_) {
        return;
    }
    if (following_->log_id != server_.log_id) {
        if (!has_feature(cluster_feature)) {
            stop_following();
            return;
        }
        following_->log_id = server_.log_id;
        log_.add({.next = 1});
    }
    RequestFrameBuilder frame(memory(), false);
    frame.add_command(wire::CreateReadLog(frame.builder(), log_.next(), -1,
                                          static_cast<wire::LogLevel>(following_->level), true));
    Unanswered request{own_number, std::make_shared<ReplyDecoder>()};
    request.reply->plan().commands.emplace_back().answer = Answer::log_lines;
    request.reply->plan().pieces.emplace_back();
    request.frames.push_back(frame.finish(false));
    in_flight_.push_front(std::move(request));
}

void Connection::stop_following() {
    following_.reset();
    log_ended_ = true;
}

// Requests run in order, so once the last retry is answered, all that remain ran after `position_`.
void Connection::forget_retry_position() {
    const auto oldest = std::ranges::find_if(
        in_flight_, [](const Unanswered& request) { return request.number != own_number; });
    if (oldest == in_flight_.end() || oldest->form == Unanswered::Form::original) {
        retry_from_.reset();
    }
}

std::optional<Error> Connection::reinterpret(const Unanswered& request, const wire::Reply& reply) {
    if (reply.error() == nullptr || request.form == Unanswered::Form::original ||
        !request.may_have_had_effect()) {
        return std::nullopt;
    }
    const Error refusal = decode_error(*reply.error());
    // A refusal that names no command may have come before the server looked for a receipt.
    const bool has_run_now = reply.error()->command() >= 0;
    if (request.form == Unanswered::Form::inquiry && has_run_now) {
        return too_large_to_repeat();
    }
    if (!has_run_now && refusal.code == ErrorCode::limit_exceeded) {
        return failure(ErrorCode::outcome_unknown,
                       "the connection was lost before the reply, and the server could not take "
                       "the request again: {}",
                       refusal.message);
    }
    return std::nullopt;
}

}  // namespace ecsd::detail
