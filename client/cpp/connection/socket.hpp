#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include <ecsd/result.hpp>

#include "cpp/connection/deadline.hpp"
#include "cpp/connection/roster.hpp"
#include "cpp/connection/socket_descriptor.hpp"
#include "cpp/connection/tls_trust.hpp"
#include "cpp/system/system.hpp"
#include "wire/address.hpp"

namespace ecsd::detail {

class TlsSession;

/// A byte stream to a server, in clear or under TLS. Only `connect` and `wait` block.
class Socket {
public:
    using Until = os::Until;
    using Waiting = os::Waiting;

    /// At a `tls:` address it returns only once the server has been verified. At any other, it
    /// refuses a peer beyond loopback if `trust` shows that TLS was meant.
    static Result<Socket> connect(const Destination& destination, const TlsTrust& trust,
                                  Deadline deadline);

    Socket(Socket&& other) noexcept;
    Socket& operator=(Socket&& other) = delete;
    ~Socket();

    /// Has TCP probe a silent host, and break the connection after about `timeout`. A watcher only
    /// reads, so it would otherwise never notice a host that has vanished.
    void keep_alive(std::chrono::milliseconds timeout);

    // These give the bytes that moved, which is 0 if they would have to wait. A write must then be
    // repeated with the same pieces. The end of the stream is an error.
    Result<std::size_t> read(std::span<std::byte> space, Waiting waiting);
    Result<std::size_t> write(std::span<const Bytes> pieces);

    /// False if the deadline passed first. A broken connection counts as ready, and so does part of
    /// a TLS record, of which `read` gives nothing.
    Result<bool> wait(Until until, Deadline deadline);

private:
    explicit Socket(SocketDescriptor descriptor);

    Result<void> secure(const std::string& host, const TlsTrust& trust, Deadline deadline);
    Result<void> check_clear(const Address& address, const TlsTrust& trust) const;

    SocketDescriptor descriptor_;
    std::unique_ptr<TlsSession> tls_;
};

}  // namespace ecsd::detail
