#pragma once

#include <cstddef>
#include <deque>
#include <span>

#include "frame.hpp"
#include "protocol_limits.hpp"

namespace ecsd::net {

/// The frames that a connection has yet to send.
class Outbox {
public:
    /// Above this a client's requests wait, so one that stops reading holds this and one reply.
    static constexpr std::size_t high_water_bytes = mebibyte;

    bool empty() const noexcept { return frames_.empty(); }
    bool is_full() const noexcept { return memory_bytes_ >= high_water_bytes; }
    std::size_t memory_bytes() const noexcept { return memory_bytes_; }

    void push(Frame frame) { memory_bytes_ += frames_.emplace_back(std::move(frame)).capacity(); }

    /// Calls `visit(bytes)` for up to `most` pieces from the front. They last until `consume`.
    template <class Visit>
    void peek(std::size_t most, Visit visit) const {
        for (std::size_t i = 0; i < std::min(most, frames_.size()); ++i) {
            visit(frames_[i].bytes().subspan(i == 0 ? sent_ : 0));
        }
    }

    void consume(std::size_t bytes) noexcept {
        for (sent_ += bytes; !frames_.empty() && sent_ >= frames_.front().size();) {
            sent_ -= frames_.front().size();
            memory_bytes_ -= frames_.front().capacity();
            frames_.pop_front();
        }
    }

private:
    std::deque<Frame> frames_;
    /// Of the first frame.
    std::size_t sent_ = 0;
    std::size_t memory_bytes_ = 0;
};

}  // namespace ecsd::net
