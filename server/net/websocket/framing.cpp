#include "net/websocket/framing.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include <wslay/wslay.h>

#include <ecsd/invariant.hpp>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd::net {
namespace {

constexpr std::size_t max_control_payload_bytes = 125;
/// A Pong and a Close, each with its header.
constexpr std::size_t max_head_bytes = 2 * (2 + max_control_payload_bytes);

Error broken_frame(std::string_view fault) {
    return failure(ErrorCode::malformed, "a WebSocket frame {}", fault);
}

}  // namespace

void Framing::FreeContext::operator()(wslay_frame_context* context) const noexcept {
    wslay_frame_context_free(context);
}

// This uses wslay's frames, and not its events, which copy all that is sent and queue every Pong.
Framing::Framing() {
    wslay_frame_callbacks callbacks{};
    callbacks.recv_callback = [](std::uint8_t* to, std::size_t room, int /*flags*/, void* self) {
        auto& unread = static_cast<Framing*>(self)->unread_;
        const auto count = std::min(room, unread.size());
        std::memcpy(to, unread.data(), count);
        unread = unread.subspan(count);
        return static_cast<ssize_t>(count);
    };
    callbacks.send_callback = [](const std::uint8_t* bytes, std::size_t count, int /*flags*/,
                                 void* self) {
        if (bytes != nullptr) {
            static_cast<Framing*>(self)->head_.append(reinterpret_cast<const char*>(bytes), count);
        }
        return static_cast<ssize_t>(count);
    };
    // So that nothing is thrown through the library.
    head_.reserve(max_head_bytes);
    wslay_frame_context* context = nullptr;
    if (wslay_frame_context_init(&context, &callbacks, this) != 0) {
        throw std::bad_alloc();
    }
    context_.reset(context);
}

// The library has copied whatever it returns, so the payload never overtakes the unread input.
std::size_t Framing::unwrap(std::span<std::byte> input) {
    unread_ = input;
    input_bytes_ += input.size();
    std::size_t size = 0;
    while (!input_end_) {
        wslay_frame_iocb piece{};
        const auto outcome = wslay_frame_recv(context_.get(), &piece);
        if (outcome == WSLAY_ERR_WANT_READ) {
            invariant(unread_.empty(), "wslay takes all input before it asks for more");
            break;
        }
        if (outcome < 0) {
            fail(WSLAY_CODE_PROTOCOL_ERROR,
                 broken_frame("has an invalid length, or is a control frame in fragments"));
            break;
        }
        if (arrived_bytes_ == 0 && !check_frame(piece)) {
            break;
        }
        arrived_bytes_ += piece.data_length;
        const bool is_whole = arrived_bytes_ == piece.payload_length;
        arrived_bytes_ = is_whole ? 0 : arrived_bytes_;
        if (wslay_is_ctrl_frame(piece.opcode) != 0) {
            control_payload_.append(reinterpret_cast<const char*>(piece.data), piece.data_length);
            if (is_whole) {
                take_control_frame(piece.opcode);
            }
        } else {
            std::memcpy(input.data() + size, piece.data, piece.data_length);
            size += piece.data_length;
            is_within_message_ = piece.fin == 0;
        }
    }
    return size;
}

bool Framing::check_frame(const wslay_frame_iocb& frame) {
    const bool continues = frame.opcode == WSLAY_CONTINUATION_FRAME;
    const bool is_data = continues || frame.opcode == WSLAY_BINARY_FRAME;
    const bool is_control = frame.opcode >= WSLAY_CONNECTION_CLOSE && frame.opcode <= WSLAY_PONG;
    if (frame.opcode == WSLAY_TEXT_FRAME) {
        fail(WSLAY_CODE_UNSUPPORTED_DATA,
             {ErrorCode::malformed,
              "a WebSocket message is text; send ecsd's frames in binary messages"});
    } else if (frame.mask == 0) {
        fail(WSLAY_CODE_PROTOCOL_ERROR, broken_frame("is not masked"));
    } else if (frame.rsv != 0 || !(is_data || is_control)) {
        fail(WSLAY_CODE_PROTOCOL_ERROR, broken_frame("has a reserved bit or opcode"));
    } else if (is_data && continues != is_within_message_) {
        fail(WSLAY_CODE_PROTOCOL_ERROR,
             broken_frame(continues ? "continues no message" : "starts a message within another"));
    }
    return !input_end_;
}

void Framing::take_control_frame(std::uint8_t opcode) {
    if (opcode == WSLAY_PING) {
        ping_ = control_payload_;
    } else if (opcode == WSLAY_CONNECTION_CLOSE) {
        input_end_.emplace();
    }
    control_payload_.clear();
}

bool Framing::wants_input() {
    if (!input_end_ && !is_admitted_ && input_bytes_ >= max_unadmitted_bytes) {
        fail(WSLAY_CODE_POLICY_VIOLATION,
             failure(ErrorCode::limit_exceeded, "no whole Hello arrived in {} of WebSocket frames",
                     byte_size(max_unadmitted_bytes)));
    }
    return !input_end_;
}

void Framing::fail(std::uint16_t code, Error reason) {
    close_code_ = code;
    input_end_.emplace(std::move(reason));
}

Framing::Output Framing::wrap(std::size_t offered_bytes) {
    if (head_.empty() && unsent_payload_bytes_ == 0 && output_state_ != OutputState::closed) {
        if (const auto ping = std::exchange(ping_, std::nullopt)) {
            add_frame(WSLAY_PONG, ping->data(), ping->size());
        }
        if (output_state_ == OutputState::closing) {
            add_close_frame();
        } else if (offered_bytes > 0) {
            unsent_payload_bytes_ = std::min(offered_bytes, max_sent_message_bytes);
            add_frame(WSLAY_BINARY_FRAME, nullptr, unsent_payload_bytes_);
        }
    }
    return {head_, std::min(offered_bytes, unsent_payload_bytes_)};
}

std::size_t Framing::wrote(std::size_t count) {
    const auto payload_bytes = count - std::min(count, head_.size());
    head_.erase(0, count);
    unsent_payload_bytes_ -= payload_bytes;
    return payload_bytes;
}

// With no `payload` it adds only the header. A server masks nothing, so wslay does not read it.
void Framing::add_frame(std::uint8_t opcode, const char* payload, std::size_t size) {
    wslay_frame_iocb frame{.fin = 1,
                           .opcode = opcode,
                           .payload_length = size,
                           .data = reinterpret_cast<const std::uint8_t*>(payload),
                           .data_length = size};
    const auto sent = wslay_frame_send(context_.get(), &frame);
    invariant(std::cmp_equal(sent, size), "wslay makes a frame in one call");
}

void Framing::add_close_frame() {
    std::string payload{static_cast<char>(close_code_ >> 8U), static_cast<char>(close_code_)};
    if (input_end_ && !*input_end_) {
        payload +=
            start_of(input_end_->error().message, max_control_payload_bytes - payload.size());
    }
    add_frame(WSLAY_CONNECTION_CLOSE, payload.data(), payload.size());
    output_state_ = OutputState::closed;
}

}  // namespace ecsd::net
