#pragma once

#include <cerrno>
#include <cstdint>
#include <system_error>

#include <netinet/in.h>
#include <sys/socket.h>

namespace bench {

/// Sockets move bulk data faster in pieces of this size than in one call.
inline constexpr std::size_t most_bytes_per_call = 262'144;

/// Throws if a system call has failed.
template <class Number>
Number checked(Number result, const char* call) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category(), call);
    }
    return result;
}

inline sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

template <class Value>
void set_option(int socket, int level, int name, const Value& value) {
    checked(::setsockopt(socket, level, name, &value, sizeof value), "setsockopt");
}

/// On loopback.
inline std::uint16_t bind_to_free_port(int socket) {
    auto address = loopback(0);
    socklen_t size = sizeof address;
    checked(::bind(socket, reinterpret_cast<sockaddr*>(&address), size), "bind");
    checked(::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
    return ntohs(address.sin_port);
}

}  // namespace bench
