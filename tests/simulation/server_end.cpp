#include "simulation/server_end.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::test::simulation {

ServerEnd::ServerEnd(net::Service& service, std::shared_ptr<Socket> socket,
                     std::function<Occasion()> occasion, std::function<void()> after_turn)
    : socket_(std::move(socket)),
      occasion_(std::move(occasion)),
      after_turn_(std::move(after_turn)),
      session_(service, "here:1", "here", [this] { is_scheduled_ = true; }) {
    advance();
}

void ServerEnd::move(Random& random) {
    if (socket_->is_abandoned && !socket_->to_server.is_held_up() && random.one_in(16)) {
        close();
        return;
    }
    const auto first = random.below(3);
    for (int i = first; i < first + 3; ++i) {
        if (i % 3 == 0 ? read(random) : i % 3 == 1 ? write(random) : take_turn()) {
            advance();
            return;
        }
    }
}

bool ServerEnd::read(Random& random) {
    Pipe& pipe = socket_->to_server;
    if (!space_ || session_.is_ending() || !pipe.has_news()) {
        return false;
    }
    const auto space = *std::exchange(space_, std::nullopt);
    if (pipe.size() == 0) {
        session_.input_ended();
    } else {
        session_.received(pipe.read(space, random));
        session_.take_turn();
    }
    return true;
}

bool ServerEnd::write(Random& random) {
    Pipe& pipe = socket_->to_client;
    if (!is_writing_ || pipe.size() >= Socket::window_bytes) {
        return false;
    }
    const auto most = std::min(Pipe::piece_bytes(random), Socket::window_bytes - pipe.size());
    std::size_t count = 0;
    session_.outbox().peek(64, [&](std::span<const std::byte> bytes) {
        const auto piece = bytes.first(std::min(bytes.size(), most - count));
        pipe.write(piece);
        count += piece.size();
    });
    session_.sent(count);
    return true;
}

bool ServerEnd::take_turn() {
    if (!std::exchange(is_scheduled_, false)) {
        return false;
    }
    session_.take_turn();
    return true;
}

void ServerEnd::advance() {
    for (; noted_replies_ < session_.counters().requests; ++noted_replies_) {
        socket_->occasions.push_back(occasion_());
    }
    is_writing_ = session_.outbox().has_ready();
    if (session_.is_ending() && session_.outbox().empty()) {
        close();
    } else if (!space_ && session_.wants_input() && !session_.is_ending()) {
        space_ = session_.input_space();
    }
    is_scheduled_ |= session_.has_work();
    session_.await_history();
    after_turn_();
}

void ServerEnd::end(const Error& reason) {
    session_.end(reason);
    advance();
}

void ServerEnd::check_progress() {
    if (!session_.check_progress()) {
        close();
    }
    advance();
}

void ServerEnd::close() {
    is_closed_ = socket_->to_client.is_ended = true;
}

}  // namespace ecsd::test::simulation
