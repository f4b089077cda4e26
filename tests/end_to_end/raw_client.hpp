#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "end_to_end/wire/incoming.hpp"
#include "end_to_end/wire/outgoing.hpp"

namespace ecsd::test {

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

/// A socket that sends any bytes, and decodes what comes back. A wait of a minute throws.
class RawClient {
public:
    /// Connects to `unix:PATH`, or else to the port on loopback whatever the host, and says
    /// nothing.
    explicit RawClient(const std::string& address);
    /// Also says hello, and throws unless it is welcomed.
    RawClient(const std::string& address, const std::string& name);
    RawClient(const RawClient&) = delete;
    RawClient& operator=(const RawClient&) = delete;
    ~RawClient() { close(); }

    /// Sends what the socket takes now. The rest goes while the client waits to receive.
    void send(std::string_view bytes);
    /// Half-closes, once all has been sent.
    void finish_sending();
    void close();

    Message receive();
    /// Says hello and waits for the answer.
    Message greet(const Hello& hello);
    /// Sends a request and waits for the next message.
    Message call(const Commands& commands = {});
    Statistics statistics() { return call({stats()}).statistics; }
    std::string world_hash() { return call({hash()}).hash; }

    /// Waits for the end of the server's output, and returns what was not yet received.
    std::string rest();
    /// For a Unix socket: waits, without reading, until the server has closed both directions.
    void await_hang_up() const;

    int descriptor() const { return socket_; }

private:
    void flush();
    bool read_more();

    int socket_ = -1;
    std::string unsent_;
    bool finishes_ = false;
    std::uint64_t last_number_ = 0;
    Decoder decoder_;
};

/// Polls until `condition` holds, and throws if it has not within a minute.
void wait_until(const std::function<bool()>& condition);

}  // namespace ecsd::test
