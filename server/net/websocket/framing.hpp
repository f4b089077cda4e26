#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "base/protocol_limits.hpp"

struct wslay_frame_context;
struct wslay_frame_iocb;  // NOLINT(readability-identifier-naming)

namespace ecsd::net {

/// The server's end of an open WebSocket, which carries a stream of bytes in binary messages. It
/// does no I/O, and never holds a message, so no length that a client claims costs anything.
class Framing {
public:
    /// Every common library takes this much without being told to.
    static constexpr std::size_t max_sent_message_bytes = mebibyte;
    /// Before admission. It is enough for the largest `Hello`, sent one byte to a fragment.
    static constexpr std::size_t max_unadmitted_bytes = 32 * kibibyte;

    /// What to write: `head`, and then the first `payload_bytes` of what was offered.
    struct Output {
        std::string_view head;
        std::size_t payload_bytes = 0;
    };

    Framing();
    Framing(const Framing&) = delete;
    Framing& operator=(const Framing&) = delete;

    /// Moves the payload in `input` to its start, and returns its size.
    std::size_t unwrap(std::span<std::byte> input);
    /// Says whether the input may go on. It is asked before each read, since the last one may have
    /// got the client admitted.
    bool wants_input();
    /// Once it wants no more: success if the client closed, or else what it did wrong.
    const Result<void>& input_end() const { return *input_end_; }
    void admit() noexcept { is_admitted_ = true; }

    /// `head` lasts until `wrote`. Bytes that have been offered must be offered until written.
    Output wrap(std::size_t offered_bytes);
    /// Returns how many of these bytes were payload.
    std::size_t wrote(std::size_t count);

    /// Has the output end with a Close frame. Nothing more may be offered.
    void close() noexcept { output_state_ = std::max(output_state_, OutputState::closing); }
    bool has_closed() const noexcept {
        return output_state_ == OutputState::closed && head_.empty();
    }

private:
    enum class OutputState : std::uint8_t { open, closing, closed };

    struct FreeContext {
        void operator()(wslay_frame_context* context) const noexcept;
    };

    bool check_frame(const wslay_frame_iocb& frame);
    void take_control_frame(std::uint8_t opcode);
    void fail(std::uint16_t code, Error reason);
    void add_frame(std::uint8_t opcode, const char* payload, std::size_t size);
    void add_close_frame();

    std::unique_ptr<wslay_frame_context, FreeContext> context_;

    std::span<const std::byte> unread_;
    std::uint64_t input_bytes_ = 0;
    /// Of the payload of the frame that is arriving.
    std::uint64_t arrived_bytes_ = 0;
    std::string control_payload_;
    bool is_within_message_ = false;
    bool is_admitted_ = false;
    std::optional<Result<void>> input_end_;

    /// Only the latest is answered, so a client that does not read builds no queue.
    std::optional<std::string> ping_;
    std::string head_;
    std::size_t unsent_payload_bytes_ = 0;
    /// At first, that of a normal closure.
    std::uint16_t close_code_ = 1000;
    OutputState output_state_ = OutputState::open;
};

}  // namespace ecsd::net
