#include "connection.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "failure.hpp"
#include "greeting.hpp"

namespace ecsd::detail {
namespace {

std::string address_to_use(const Options& options) {
    if (!options.address.empty()) {
        return options.address;
    }
    const char* variable = std::getenv("ECSD_SERVER");
    return variable != nullptr && *variable != '\0' ? variable : default_address;
}

}  // namespace

Result<std::shared_ptr<Connection>> Connection::open(const Options& options) {
    const auto address = parse_address(address_to_use(options));
    ECSD_TRY(address);
    auto socket = Socket::connect(*address, Deadline(options.connect_timeout));
    ECSD_TRY(socket);
    auto connection = std::make_shared<Connection>(std::move(*socket), options);
    if (const auto greeted = connection->greet(options); !greeted) {
        const Error& error = greeted.error();
        const bool garbled = !connection->refused_ && (error.code == ErrorCode::malformed ||
                                                       error.code == ErrorCode::limit_exceeded);
        if (garbled) {
            return failure(ErrorCode::malformed, "{} does not answer as an ecsd server would: {}",
                           to_string(*address), error.message);
        }
        return failure(error.code, "cannot connect to {}: {}", to_string(*address), error.message);
    }
    connection->server_.address = to_string(*address);
    return connection;
}

Connection::Connection(Socket socket, const Options& options)
    : stream_(std::move(socket), *memory_,
              [this](Frame frame) { return receive(std::move(frame)); },
              {max_greeting_bytes, options.connect_timeout}),
      timeout_(options.timeout),
      max_reply_bytes_(options.max_reply_bytes) {}

Result<void> Connection::greet(const Options& options) {
    const auto hello = encode_hello(options, memory());
    ECSD_TRY(hello);
    Bytes bytes = hello->bytes();
    ECSD_TRY(stream_.write({&bytes, 1}));
    return stream_.read_until([this] { return welcomed_; });
}

bool Connection::has_feature(std::string_view feature) const {
    return std::ranges::find(server_.features, feature) != server_.features.end();
}

Result<void> Connection::check_open() const {
    if (closed_by_) {
        return failure(ErrorCode::no_connection, "this client is closed, because {}",
                       closed_by_->message);
    }
    return {};
}

template <class Operation>
Result<void> Connection::guarded(const Operation& operation) {
    ECSD_TRY(check_open());
    try {
        const auto result = operation();
        if (!result) {
            close(result.error());
            return result.error();
        }
        return {};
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
    stream_.close();
    mid_request_ = false;
    for (const auto& request : in_flight_) {
        request.reply->fail(reason);
    }
    in_flight_.clear();
}

Result<void> Connection::begin(std::shared_ptr<ReplyDecoder> reply) {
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

Result<void> Connection::send(RequestFrame frame) {
    return guarded([&]() -> Result<void> {
        invariant(mid_request_, "a request is begun before its frames are sent");
        // Replies come in order, so with none awaited this request has been refused early. The
        // server then needs only its last frame.
        if (frame.more() && in_flight_.empty()) {
            return {};
        }
        frame.stamp(last_number_, false);
        auto pieces = frame.pieces();
        ECSD_TRY(stream_.write(pieces));
        mid_request_ = frame.more();
        return {};
    });
}

void Connection::read_until(const std::function<bool()>& done) {
    if (!done()) {
        (void)guarded([&] { return stream_.read_until(done); });
    }
}

void Connection::read_available() {
    (void)guarded([&] { return stream_.read_some(Deadline({})); });
}

Result<LogLines> Connection::next_log_lines(std::chrono::milliseconds timeout) {
    const Deadline deadline(timeout);
    while (!log_.has_news()) {
        const auto read = guarded([&] { return stream_.read_some(deadline); });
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
        return decode_error(*error);
    }
    if (!welcomed_) {
        return receive_welcome(message);
    }
    if (message.body_type() == wire::Body::Reply) {
        return receive_reply(std::move(frame));
    }
    if (const auto* table = message.body_as_LogLines()) {
        LogLines lines;
        ECSD_TRY(OutputDecoder(frame.size()).decode(*table, lines));
        log_.add(std::move(lines));
        return {};
    }
    return malformed("a kind of message that was not asked for");
}

Result<void> Connection::receive_welcome(const wire::Message& message) {
    const auto* table = message.body_as_Welcome();
    if (table == nullptr) {
        return malformed("something other than a welcome");
    }
    auto welcome = decode_welcome(*table);
    ECSD_TRY(welcome);
    server_ = std::move(welcome->server);
    position_ = welcome->position;
    welcomed_ = true;
    stream_.set_limits({std::min<std::uint64_t>(max_frame_bytes, max_reply_bytes_), timeout_});
    return {};
}

Result<void> Connection::receive_reply(Frame frame) {
    const wire::Reply& table = *frame.message().body_as_Reply();
    if (in_flight_.empty() || table.number() != in_flight_.front().number) {
        return malformed("a reply to a request that was not the next");
    }
    if (mid_request_ && in_flight_.size() == 1 && table.error() == nullptr) {
        return malformed("results for a request that is not complete");
    }
    ReplyDecoder& reply = *in_flight_.front().reply;
    if (reply.held_bytes() + frame.size() > max_reply_bytes_) {
        return failure(ErrorCode::limit_exceeded,
                       "a reply is larger than the client's max_reply_bytes of {}",
                       max_reply_bytes_);
    }
    ECSD_TRY(reply.add({memory_, std::move(frame)}));
    if (reply.done()) {
        learn_from(reply);
        in_flight_.pop_front();
    }
    return {};
}

void Connection::learn_from(const ReplyDecoder& reply) {
    // Only a replayed world goes back.
    if (reply.sequence() > position_.sequence || has_feature(replay_feature)) {
        position_.sequence = reply.sequence();
    }
    if (reply.error()) {
        if (reply.error()->code == ErrorCode::schema_changed) {
            components_.clear();
        }
        return;
    }
    for (const Outcome& outcome : reply.outcomes()) {
        if (const auto* descriptions = std::get_if<std::vector<Component>>(&outcome.output)) {
            components_.learn(*descriptions);
        } else if (const auto* lines = std::get_if<LogLines>(&outcome.output)) {
            log_.restart(lines->next);
        }
    }
}

}  // namespace ecsd::detail
