#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <ecsd/result.hpp>

#include "address.hpp"
#include "deadline.hpp"

namespace ecsd::detail {

using Bytes = std::span<const std::byte>;

/// A byte stream to a server. Only `connect` and `wait` block. Nothing else sees Asio.
class Socket {
public:
    enum class Until : std::uint8_t { readable, readable_or_writable };

    static Result<Socket> connect(const Address& address, Deadline deadline);

    Socket(Socket&& other) noexcept;
    Socket& operator=(Socket&& other) noexcept;
    ~Socket();

    // These give the bytes that moved, which is 0 if they would have to wait. The end of the
    // stream is an error.
    /// Waiting briefly, for some milliseconds, saves most round trips a system call.
    enum class Waiting : std::uint8_t { never, briefly };

    Result<std::size_t> read(std::span<std::byte> space, Waiting waiting);
    Result<std::size_t> write(std::span<const Bytes> pieces);

    /// False if the deadline passed first. A broken connection counts as ready.
    Result<bool> wait(Until until, Deadline deadline);

private:
    struct State;

    explicit Socket(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace ecsd::detail
