#pragma once

#include <utility>

#include <ecsd/result.hpp>

#include "cpp/connection/deadline.hpp"
#include "wire/address.hpp"

namespace ecsd::detail {

/// Owns a socket.
class SocketDescriptor {
public:
    explicit SocketDescriptor(int number) : number_(number) {}
    SocketDescriptor(SocketDescriptor&& other) noexcept
        : number_(std::exchange(other.number_, -1)) {}
    SocketDescriptor& operator=(SocketDescriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~SocketDescriptor();

    int number() const { return number_; }

    /// Waits for some of `poll`'s events, or for the connection to break. False if the deadline
    /// passed first.
    Result<bool> wait(short events, Deadline deadline) const;

    /// Whether the peer is at a loopback address or a Unix socket, so that no byte crosses a
    /// network.
    Result<bool> has_local_peer() const;

private:
    int number_;
};

/// A connected socket that blocks. Each of a host's addresses is tried, with an equal share of the
/// time that is left. The error does not repeat the address.
Result<SocketDescriptor> dial_socket(const Address& address, Deadline deadline);

}  // namespace ecsd::detail
