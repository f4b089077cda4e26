#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace bench {

/// Closes a socket.
struct Descriptor {
    /// A new TCP socket.
    Descriptor();
    explicit Descriptor(int open) : number(open) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number;
};

/// A loopback port that was free a moment ago.
std::uint16_t free_port();

/// Listens on a free loopback port.
struct RawListener {
    RawListener();

    Descriptor socket;
    std::uint16_t port;
};

/// A blocking TCP connection over loopback. It throws on an error, or after a long silence.
class RawSocket {
public:
    explicit RawSocket(std::uint16_t port);
    /// Accepts the next connection.
    explicit RawSocket(const RawListener& listener);

    void send(std::string_view bytes) const;

    /// Gives the number of bytes read, at least one.
    std::size_t receive(std::span<char> space) const;

private:
    void set_options() const;

    Descriptor socket_;
};

}  // namespace bench
