#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <ecsd/result.hpp>

#include "cpp/connection/deadline.hpp"
#include "cpp/system/system.hpp"
#include "wire/address.hpp"

namespace ecsd::detail {

using Bytes = std::span<const std::byte>;

Error closed_by_server();

/// Owns a socket.
class SocketDescriptor {
public:
    explicit SocketDescriptor(os::Descriptor number) : number_(number) {}
    SocketDescriptor(SocketDescriptor&& other) noexcept
        : number_(std::exchange(other.number_, os::no_socket)) {}
    SocketDescriptor& operator=(SocketDescriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~SocketDescriptor();

    os::Descriptor number() const { return number_; }

    /// False if the deadline passed first. A broken connection counts as ready.
    Result<bool> wait(os::Until until, Deadline deadline) const;

    /// Whether the peer is at a loopback address or a Unix socket, so that no byte crosses a
    /// network.
    Result<bool> has_local_peer() const;

private:
    os::Descriptor number_;
};

/// A connected socket. Each of a host's addresses is tried, with an equal share of the time that is
/// left. The error does not repeat the address.
Result<SocketDescriptor> dial_socket(const Address& address, Deadline deadline);

// These give the bytes that moved, which is 0 if they would have to wait. The end of the stream is
// an error.
Result<std::size_t> read_socket(os::Descriptor socket, std::span<std::byte> space,
                                os::Waiting waiting);
Result<std::size_t> write_socket(os::Descriptor socket, std::span<const Bytes> pieces);

}  // namespace ecsd::detail
