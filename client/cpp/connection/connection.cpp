#include "cpp/connection/connection.hpp"

#include <algorithm>
#include <utility>

#include "base/environment_value.hpp"
#include "base/failure.hpp"
#include "base/random_id.hpp"
#include "wire/features.hpp"
#include "wire/token.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::detail {
namespace {

std::string address_to_use(const Options& options) {
    if (!options.address.empty()) {
        return options.address;
    }
    const auto variable = environment_value("ECSD_SERVER");
    return variable.empty() ? default_address : variable;
}

Error unknown_outcome(const Error& reason) {
    try {
        return failure(ErrorCode::outcome_unknown,
                       "the request may or may not have been applied: {}", reason.message);
    } catch (const std::bad_alloc&) {
        return {ErrorCode::outcome_unknown, "memory ran out"};
    }
}

}  // namespace

Result<std::shared_ptr<Connection>> Connection::open(const Options& options, Haste haste) {
    auto roster = Roster::parse(address_to_use(options));
    ECSD_TRY(roster);
    auto token = options.token.empty() ? find_token({}, "ECSD_TOKEN")
                                       : checked_token(options.token, "Options.token");
    ECSD_TRY(token);
    auto trust = TlsTrust::of(roster->first().address, options);
    ECSD_TRY(trust);
    auto connection = std::make_shared<Connection>(std::move(*roster), std::move(*trust), options);
    connection->options_.token = std::move(*token);
    return first_dial(std::move(connection), haste);
}

Result<std::shared_ptr<Connection>> Connection::first_dial(std::shared_ptr<Connection> connection,
                                                           Haste haste) {
    const auto greet = [&](std::chrono::milliseconds limit) {
        const auto dialled = connection->dial(limit);
        return dialled ? dialled : connection->explain_greeting(dialled.error());
    };
    const auto timeout = connection->options_.connect_timeout;
    ECSD_TRY(connection->seek(greet, timeout, Deadline(timeout), haste));
    return connection;
}

Connection::Connection(Roster roster, TlsTrust trust, Options options)
    : roster_(std::move(roster)),
      destination_(roster_.first()),
      trust_(std::move(trust)),
      options_(std::move(options)),
      id_(random_id()),
      patience_(options_.reconnect_timeout) {}

bool Connection::has_feature(std::string_view feature) const {
    return std::ranges::find(server_.features, feature) != server_.features.end();
}

Result<void> Connection::check_open() const {
    if (!closed_by_) {
        return {};
    }
    const ErrorCode code = closed_by_->code;
    // A new client would not help, as it would after any other error.
    const bool lasts = code == ErrorCode::wrong_world || code == ErrorCode::history_lost ||
                       code == ErrorCode::access_denied;
    return failure(lasts ? code : ErrorCode::no_connection, "this client is closed, because {}",
                   closed_by_->message);
}

template <class Operation>
Result<void> Connection::guarded(const Operation& operation, std::optional<Deadline> deadline) {
    ECSD_TRY(check_open());
    try {
        auto result = outage_ ? resume(deadline) : Result<void>{};
        if (result && !outage_) {
            result = operation();
            if (!result && can_resume_after(result.error())) {
                result = begin_outage(result.error());
                result = result ? resume(deadline) : result;
            }
        }
        if (!result) {
            close(result.error());
        }
        return result;
    } catch (const std::bad_alloc&) {
        // Short enough to need no allocation.
        close({ErrorCode::no_connection, "memory ran out"});
        throw;
    }
}

void Connection::close(const Error& reason) {
    if (closed_by_) {
        return;
    }
    closed_by_ = reason;
    outage_.reset();
    stream_.reset();
    mid_request_ = false;
    for (const auto& request : in_flight_) {
        request.reply->fail(request.may_have_had_effect() ? unknown_outcome(reason) : reason);
    }
    in_flight_.clear();
}

Result<void> Connection::begin(std::shared_ptr<ReplyDecoder> reply) {
    if (stream_ && in_flight_.empty()) {
        stream_->restart_quiet();
    }
    // A request that is not sent into a dead connection needs no asking after.
    const auto now = std::chrono::steady_clock::now();
    if (now - std::exchange(last_begun_, now) >= idle_time && reconnects()) {
        read_available();
    }
    if (outage_) {
        (void)guarded([] { return Result<void>{}; });
    }
    ECSD_TRY(check_open());
    if (mid_request_) {
        return failure(ErrorCode::invalid_argument,
                       "a batch is staged on this client; execute it before any other request");
    }
    in_flight_.push_back({last_number_ + 1, std::move(reply)});
    ++last_number_;
    mid_request_ = true;
    return {};
}

Result<void> Connection::send(RequestFrame frame, Departure departure) {
    if (kept_bytes_ + frame.capacity() > max_kept_bytes) {
        read_until([&] {
            return kept_bytes_ + frame.capacity() <= max_kept_bytes || in_flight_.size() <= 1;
        });
    }
    return guarded([&]() -> Result<void> {
        invariant(mid_request_, "a request is begun before its frames are sent");
        mid_request_ = frame.more();
        // Of a request that has failed early, the server needs at most the last frame.
        if (current() == nullptr && (frame.more() || !open_on_wire_)) {
            return {};
        }
        auto written = write(frame, last_number_, false, departure);
        if (auto* request = current()) {
            request->may_have_run = written && !frame.more();
            keep(*request, std::move(frame));
        }
        return written;
    });
}

Result<void> Connection::flush() {
    return guarded([&] { return stream_->flush(); });
}

Unanswered* Connection::current() {
    return !in_flight_.empty() && in_flight_.back().number == last_number_ ? &in_flight_.back()
                                                                           : nullptr;
}

Result<void> Connection::write(RequestFrame& frame, std::uint64_t number, bool retry,
                               Departure departure) {
    frame.stamp(number, retry);
    open_on_wire_ = frame.more();
    auto pieces = frame.pieces();
    return stream_->write(pieces, departure);
}

void Connection::keep(Unanswered& request, RequestFrame frame) {
    request.all_kept =
        request.all_kept && reconnects() && kept_bytes_ + frame.capacity() <= max_kept_bytes;
    if (request.all_kept) {
        request.kept_bytes += frame.capacity();
        kept_bytes_ += frame.capacity();
        request.frames.push_back(std::move(frame));
    } else {
        kept_bytes_ -= std::exchange(request.kept_bytes, 0);
        request.frames.clear();
    }
}

void Connection::read_until(const std::function<bool()>& done) {
    while (!done() && guarded([&] { return stream_->read_until(done); })) {
    }
}

Result<bool> Connection::read_some(Deadline deadline) {
    bool arrived = false;
    const auto read = guarded(
        [&]() -> Result<void> {
            const auto some = stream_->read_some(deadline);
            ECSD_TRY(some);
            arrived = *some;
            return {};
        },
        deadline);
    ECSD_TRY(read);
    return arrived;
}

void Connection::read_available() {
    (void)read_some(Deadline({}));
}

Result<void> Connection::wait_for(WorldPosition wanted) {
    ECSD_TRY(check_open());
    if (!has_feature(not_before_feature)) {
        return missing_feature(not_before_feature);
    }
    if (const auto seen = position();
        wanted.epoch == seen.epoch && wanted.sequence <= seen.sequence) {
        return {};
    }
    return run_without_commands(RequestFrameBuilder(memory(), false).finish_waiting(wanted));
}

Result<void> Connection::ping() {
    return run_without_commands(RequestFrameBuilder(memory(), false).finish(false));
}

Result<void> Connection::run_without_commands(RequestFrame frame) {
    const auto reply = std::make_shared<ReplyDecoder>();
    ECSD_TRY(begin(reply));
    ECSD_TRY(send(std::move(frame)));
    read_until([&reply] { return reply->done(); });
    return reply->error() ? *reply->error() : Result<void>{};
}

Result<LogLines> Connection::next_log_lines(std::chrono::milliseconds timeout) {
    const Deadline deadline(timeout);
    while (!log_.has_news()) {
        if (log_ended_ && is_open()) {
            return failure(ErrorCode::no_connection,
                           "the followed log ended with a lost connection, and line numbers may "
                           "have started again; call read_log to follow it anew");
        }
        const auto read = read_some(deadline);
        if (!read && !log_.has_news()) {
            return read.error();
        }
        if (deadline.passed()) {
            break;
        }
    }
    return log_.take();
}

Result<void> Connection::receive(Frame frame) {
    const wire::Message& message = frame.message();
    if (message.body() == nullptr) {
        return malformed("a message with no body");
    }
    if (const auto* error = message.body_as_Error()) {
        refused_ = true;
        Error reason = decode_error(*error);
        if (welcomed_ && !options_.status_only) {
            roster_.heed(reason.leader, destination_);
            for (Unanswered& request : in_flight_) {
                // Any other kind may have run on an earlier connection.
                if (is_handover(reason) && request.reply->plan().repeat == Repeat::never) {
                    request.may_have_run = false;
                }
            }
        }
        return reason;
    }
    if (!welcomed_) {
        return receive_welcome(message);
    }
    if (message.body_type() == wire::Body::Reply) {
        return receive_reply(std::move(frame));
    }
    if (message.body_type() == wire::Body::Events && search_.receive) {
        return search_.receive(std::move(frame));
    }
    if (message.body_type() == wire::Body::WatchUpdate) {
        return receive_update(std::move(frame));
    }
    if (const auto* table = message.body_as_LogLines()) {
        LogLines lines;
        ECSD_TRY(OutputDecoder(frame.size()).decode(*table, lines));
        log_.add(std::move(lines));
        return {};
    }
    return malformed("a kind of message that was not asked for");
}

Result<void> Connection::receive_reply(Frame frame) {
    const wire::Reply& table = *frame.message().body_as_Reply();
    if (in_flight_.empty() || table.number() != in_flight_.front().number) {
        return malformed("a reply to a request that was not the next");
    }
    const Unanswered& request = in_flight_.front();
    const bool has_results =
        request.form == Unanswered::Form::inquiry ? table.recalled() : request.may_have_run;
    if (!has_results && table.error() == nullptr) {
        return malformed("results for a request that is not complete");
    }
    ReplyDecoder& reply = *request.reply;
    if (reply.held_bytes() + frame.size() > options_.max_reply_bytes) {
        return failure(ErrorCode::limit_exceeded,
                       "a reply is larger than the client's max_reply_bytes of {}",
                       options_.max_reply_bytes);
    }
    if (auto error = reinterpret(request, table)) {
        reply.fail(*std::move(error));
    } else {
        ECSD_TRY(reply.add({memory_, std::move(frame)}));
    }
    if (reply.done()) {
        retire_oldest();
    }
    return {};
}

void Connection::retire_oldest() {
    const Unanswered request = std::move(in_flight_.front());
    in_flight_.pop_front();
    kept_bytes_ -= request.kept_bytes;
    forget_retry_position();
    if (request.number != own_number) {
        patience_ = options_.reconnect_timeout;
        pause_ = {};
        learn_from(*request.reply);
    } else if (const auto& commands = request.reply->plan().commands;
               !commands.empty() && commands.front().answer == Answer::log_lines) {
        if (request.reply->error()) {
            stop_following();
        } else {
            log_.add(to_log_lines(request.reply->take_outcome(0)));
        }
    }
}

void Connection::learn_from(const ReplyDecoder& reply) {
    // A recalled reply shows an earlier moment, but only a replayed world goes back.
    if (reply.sequence() > position_.sequence || has_feature(replay_feature)) {
        position_.sequence = reply.sequence();
    }
    if (reply.error()) {
        if (reply.error()->code == ErrorCode::schema_changed) {
            components_.clear();
        }
        return;
    }
    for (std::size_t command = 0; command < reply.outcomes().size(); ++command) {
        const auto& output = reply.outcomes()[command].output;
        const auto& level = reply.plan().commands[command].follows;
        if (reply.plan().commands[command].defines) {
            components_.clear();
        }
        if (const auto& watch = reply.plan().commands[command].starts_watch) {
            watches_.mark_started(*watch);
        }
        if (const auto& watch = reply.plan().commands[command].rewatches) {
            watches_.mark_rewatched(*watch);
        }
        if (!reply.has_result(command)) {
            if (level) {
                stop_following();
            }
        } else if (const auto* descriptions = std::get_if<std::vector<Component>>(&output)) {
            components_.learn(*descriptions);
            if (!reply.plan().commands[command].is_internal) {
                components_.note_shown(*descriptions);
            }
        } else if (const auto* migration = std::get_if<Migrated>(&output)) {
            components_.learn(migration->components);
            components_.note_shown(migration->components);
        } else if (const auto* lines = std::get_if<LogLines>(&output)) {
            log_.restart(lines->next);
            log_ended_ = false;
            following_ = level ? std::optional(Following{*level, server_.log_id}) : std::nullopt;
        }
    }
}

}  // namespace ecsd::detail
