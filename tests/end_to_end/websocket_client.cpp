#include "end_to_end/websocket_client.hpp"

#include <array>
#include <stdexcept>
#include <utility>

#include <sys/socket.h>

namespace ecsd::test {

WebSocketClient::WebSocketClient(const std::string& address, const std::string& authority_file) {
    if (authority_file.empty()) {
        plain_.emplace(address);
    } else if (!tls_.emplace(address, authority_file).shake_hands()) {
        throw std::runtime_error("the TLS handshake failed");
    }
}

void WebSocketClient::send(std::string_view bytes) {
    if (tls_) {
        tls_->send(bytes);
    } else if (std::cmp_not_equal(::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL),
                                  bytes.size())) {
        throw std::runtime_error("the server does not read");
    }
}

bool WebSocketClient::read_more() {
    std::array<char, 16 * kibibyte> buffer;
    const auto count = tls_ ? SSL_read(tls_->state(), buffer.data(), sizeof buffer)
                            : recv(descriptor(), buffer.data(), buffer.size(), 0);
    if (count < 0 ||
        (count == 0 && tls_ && SSL_get_error(tls_->state(), 0) != SSL_ERROR_ZERO_RETURN)) {
        throw std::runtime_error("the server does not answer, or did not close cleanly");
    }
    unread_.append(buffer.data(), count);
    return count > 0;
}

void WebSocketClient::need_more() {
    if (!read_more()) {
        throw std::runtime_error("the server closed the connection");
    }
}

std::string WebSocketClient::ask(const std::string& request) {
    send(request);
    return receive_head();
}

std::string WebSocketClient::receive_head() {
    constexpr std::string_view blank_line = "\r\n\r\n";
    while (unread_.find(blank_line) == std::string::npos) {
        need_more();
    }
    auto head = unread_.substr(0, unread_.find(blank_line) + blank_line.size());
    unread_.erase(0, head.size());
    return head;
}

Message WebSocketClient::greet(const Hello& hello) {
    if (const auto head = ask(); !head.starts_with("HTTP/1.1 101 ")) {
        throw std::runtime_error("not upgraded: " + head);
    }
    send(websocket::message(hello_frame(hello)));
    return receive();
}

Message WebSocketClient::call(const Commands& commands) {
    send(websocket::message(request_frame(++last_number_, commands)));
    return receive();
}

websocket::ServerFrame WebSocketClient::receive_frame() {
    for (;; need_more()) {
        if (auto frame = websocket::take_frame(unread_)) {
            return std::move(*frame);
        }
    }
}

Message WebSocketClient::receive() {
    for (;;) {
        if (auto message = decoder_.next()) {
            return std::move(*message);
        }
        auto frame = receive_frame();
        if (frame.opcode == websocket::pong) {
            pongs.push_back(std::move(frame.payload));
        } else if (frame.opcode == websocket::binary && frame.payload.size() <= mebibyte) {
            decoder_.add(frame.payload);
        } else {
            throw std::runtime_error("the server closed the WebSocket, or sent over 1 MiB");
        }
    }
}

unsigned WebSocketClient::closing_code() {
    auto frame = receive_frame();
    while (frame.opcode == websocket::pong) {
        frame = receive_frame();
    }
    if (frame.opcode != websocket::close || !decoder_.unread().empty() || !rest().empty()) {
        throw std::runtime_error("the server sent more than a Close frame");
    }
    return 256U * static_cast<unsigned char>(frame.payload.at(0)) +
           static_cast<unsigned char>(frame.payload.at(1));
}

std::string WebSocketClient::rest() {
    while (read_more()) {
    }
    return std::exchange(unread_, {});
}

}  // namespace ecsd::test
