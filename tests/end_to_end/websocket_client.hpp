#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "end_to_end/raw_client.hpp"
#include "end_to_end/tls_client.hpp"
#include "end_to_end/wire/websocket.hpp"

namespace ecsd::test {

/// Sends any bytes to a `ws:` or `wss:` port. It blocks, and a wait of a minute throws.
class WebSocketClient {
public:
    /// Connects, with TLS if it is given an authority, and says nothing.
    explicit WebSocketClient(const std::string& address, const std::string& authority_file = {});

    void send(std::string_view bytes);
    /// The head of an HTTP response.
    std::string receive_head();
    /// Sends a request first.
    std::string ask(const std::string& request = websocket::request());
    /// Upgrades, says hello, and waits for the answer.
    Message greet(const Hello& hello = {});
    Message call(const Commands& commands = {});

    websocket::ServerFrame receive_frame();
    /// Keeps the pongs that come before it.
    Message receive();
    /// The status code of a Close frame, which must be all that is left of the server's output.
    unsigned closing_code();
    /// Waits for the end of the server's output, and returns what was not yet received.
    std::string rest();

    int descriptor() { return tls_ ? SSL_get_fd(tls_->state()) : plain_->descriptor(); }

    std::vector<std::string> pongs;

private:
    bool read_more();
    void need_more();

    std::optional<RawClient> plain_;
    std::optional<TlsClient> tls_;
    std::string unread_;
    Decoder decoder_;
    std::uint64_t last_number_ = 0;
};

}  // namespace ecsd::test
