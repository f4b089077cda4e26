#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <span>

#include "cpp/connection/frame_memory.hpp"
#include "cpp/connection/socket.hpp"
#include "wire/frame_reader.hpp"

namespace ecsd::detail {

/// Moves frames over a socket in both directions. After an error it is beyond repair.
class FrameStream {
public:
    /// Takes each frame that arrives, once it has been verified.
    using Receiver = std::function<Result<void>(Frame)>;

    /// How long a cluster's leader is silent before the client looks into it.
    static constexpr std::chrono::milliseconds quiet_time{1000};

    struct Limits {
        std::size_t frame_bytes;
        /// The longest wait with no byte moving.
        std::chrono::milliseconds timeout;
    };

    FrameStream(Socket socket, FrameMemory& memory, Receiver receiver, Limits limits);

    void set_limits(Limits limits) { limits_ = limits; }

    /// Calls this after each `quiet_time` of silence. Its error ends the wait.
    void keep_watch(std::function<Result<void>()> on_quiet);
    /// Silence counts from now.
    void restart_quiet();

    /// Sends all of the pieces, which it uses up. It reads whenever it cannot write, because the
    /// server stops reading from a client that leaves its replies unread.
    Result<void> write(std::span<Bytes> pieces);

    /// Reads until `done`.
    Result<void> read_until(const std::function<bool()>& done);

    /// Reads once, waiting for bytes up to the deadline. False if none came.
    Result<bool> read_some(Deadline deadline);

private:
    Result<bool> read_available(Socket::Waiting waiting = Socket::Waiting::never);
    Result<void> wait(Socket::Until until);
    Result<bool> wait(Socket::Until until, Deadline deadline);
    Error explain(Error write_error);

    Socket socket_;
    FrameReader reader_;
    Receiver receiver_;
    Limits limits_;
    std::function<Result<void>()> on_quiet_;
    Deadline quiet_at_{quiet_time};
};

}  // namespace ecsd::detail
