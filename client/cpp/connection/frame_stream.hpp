#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/protocol_limits.hpp"
#include "cpp/connection/frame_memory.hpp"
#include "cpp/connection/socket.hpp"
#include "wire/frame_reader.hpp"

namespace ecsd::detail {

enum class Departure : std::uint8_t {
    now,
    /// With the next bytes that go now, or before the next read.
    queued,
};

/// Moves frames over a socket in both directions. After an error it is beyond repair.
class FrameStream {
public:
    /// Takes each frame that arrives, once it has been verified.
    using Receiver = std::function<Result<void>(Frame)>;

    /// How long a cluster's leader is silent before the client looks into it.
    static constexpr std::chrono::milliseconds quiet_time{1000};

    /// Bytes that would take the queue past this go at once.
    static constexpr std::size_t max_queued_bytes = 64 * kibibyte;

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
    Result<void> write(std::span<Bytes> pieces, Departure departure = Departure::now);
    /// Sends what is queued.
    Result<void> flush();

    /// Reads until `done`.
    Result<void> read_until(const std::function<bool()>& done);

    /// Reads once, waiting for bytes up to the deadline. False if none came.
    Result<bool> read_some(Deadline deadline);

private:
    Result<void> write_all(std::span<Bytes> pieces);
    Result<bool> read_available(Socket::Waiting waiting = Socket::Waiting::never);
    Result<void> wait(Socket::Until until);
    Result<bool> wait(Socket::Until until, Deadline deadline);
    Error explain(Error write_error);

    Socket socket_;
    std::vector<std::byte> queued_;
    FrameReader reader_;
    Receiver receiver_;
    Limits limits_;
    std::function<Result<void>()> on_quiet_;
    Deadline quiet_at_{quiet_time};
};

}  // namespace ecsd::detail
