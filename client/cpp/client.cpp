#include <ecsd/client.hpp>

#include "connection.hpp"
#include "failure.hpp"
#include "outgoing_request.hpp"

namespace ecsd {

Result<Client> connect(const Options& options) {
    auto connection = detail::Connection::open(options);
    ECSD_TRY(connection);
    return Client(std::move(*connection));
}

Client& Client::operator=(Client&& other) noexcept {
    Client taken(std::move(other));
    std::swap(connection_, taken.connection_);
    return *this;
}

Client::~Client() {
    if (connection_) {
        connection_->close({ErrorCode::no_connection, "the client was destroyed"});
    }
}

detail::Connection& Client::connection() const {
    invariant(connection_ != nullptr, "a client is not used after it has been moved from");
    return *connection_;
}

Batch Client::batch() {
    return Batch(connection().shared_from_this());
}

Result<LogLines> Client::next_log_lines(std::chrono::milliseconds timeout) {
    return connection().next_log_lines(timeout);
}

bool Client::is_open() const {
    return connection_ && connection_->is_open();
}

const ServerInfo& Client::server() const {
    return connection().server();
}

WorldPosition Client::position() const {
    return connection().position();
}

Result<detail::Outcome> Client::call(const detail::Action& action) {
    return detail::OutgoingRequest::call(connection(), action);
}

}  // namespace ecsd
