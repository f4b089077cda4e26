#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace bench {

/// A loopback port that was free a moment ago.
std::uint16_t free_port();

/// A blocking TCP connection to a loopback port. It throws on an error, or after a long silence.
class RawSocket {
public:
    explicit RawSocket(std::uint16_t port);

    void send(std::string_view bytes) const;

    /// Gives the number of bytes read, at least one.
    std::size_t receive(std::span<char> space) const;

private:
    friend std::uint16_t free_port();

    struct Descriptor {
        Descriptor();
        Descriptor(const Descriptor&) = delete;
        Descriptor& operator=(const Descriptor&) = delete;
        ~Descriptor();

        int number;
    };

    Descriptor socket_;
};

}  // namespace bench
