#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <iterator>
#include <memory>
#include <span>

#include "base/protocol_limits.hpp"
#include "commands/durability.hpp"
#include "commands/replies/long_reply.hpp"
#include "memory/memory_limit.hpp"
#include "wire/frame.hpp"

namespace ecsd::net {

/// The frames that a connection has yet to send. Each is held until all that had been changed
/// when it was made is durable, so no client ever sees what a crash could take back.
class Outbox {
public:
    /// Above this a client's requests wait, so one that stops reading holds this and one reply.
    static constexpr std::size_t high_water_bytes = mebibyte;

    /// While `limit` is strained, one frame fills it.
    explicit Outbox(const commands::Durability& durability,
                    const memory::MemoryLimit* limit = nullptr)
        : durability_(durability), limit_(limit) {}

    bool empty() const noexcept { return frames_.empty(); }
    bool is_full() const noexcept {
        return memory_bytes_ >= high_water_bytes || long_reply_ ||
               (!empty() && limit_ != nullptr && limit_->is_strained());
    }
    std::size_t memory_bytes() const noexcept {
        return memory_bytes_ + (long_reply_ ? long_reply_->memory_bytes() : 0);
    }

    bool has_ready() const { return !empty() && frames_.front().ticket <= durability_.released(); }
    bool has_held() const { return !empty() && frames_.back().ticket > durability_.released(); }

    /// While it does not, all that is pushed is taken to be committed.
    void hold_frames(bool holds) noexcept { holds_frames_ = holds; }

    /// Throws away what is held, and all behind that. False if nothing is.
    bool drop_held() noexcept {
        const auto released = durability_.released();
        if (last_ticket_ <= released) {
            return false;
        }
        for (auto* queue : {&behind_, &frames_}) {
            for (; !queue->empty() && queue->back().ticket > released; queue->pop_back()) {
                memory_bytes_ -= queue->back().frame().capacity();
            }
        }
        if (long_ticket_ > released) {
            long_reply_.reset();
        }
        last_ticket_ = {};
        return true;
    }

    void push(Frame frame) {
        add(long_reply_ ? behind_ : frames_, {std::move(frame), next_ticket()});
    }

    /// For a frame that shows only what is committed, and so waits for nothing but those before it.
    void push_committed(Frame frame) {
        add(long_reply_ ? behind_ : frames_, {std::move(frame), last_ticket_});
    }

    /// Each outbox that holds it counts it in full.
    void push(std::shared_ptr<const Frame> frame) {
        add(long_reply_ ? behind_ : frames_, {{}, next_ticket(), std::move(frame)});
    }

    /// It keeps the outbox full until its last frame has been written.
    void push(std::shared_ptr<commands::LongReply> reply) {
        while (long_reply_) {
            write_next();
        }
        long_reply_ = std::move(reply);
        long_ticket_ = next_ticket();
        consume(0);
    }

    /// Calls `visit(bytes)` for up to `most` pieces that are ready. They last until `consume`.
    template <class Visit>
    void peek(std::size_t most, Visit visit) const {
        const auto released = durability_.released();
        for (std::size_t i = 0; i < std::min(most, frames_.size()) && frames_[i].ticket <= released;
             ++i) {
            visit(frames_[i].frame().bytes().subspan(i == 0 ? sent_ : 0));
        }
    }

    void consume(std::size_t bytes) {
        for (sent_ += bytes; !frames_.empty() && sent_ >= frames_.front().frame().size();) {
            sent_ -= frames_.front().frame().size();
            memory_bytes_ -= frames_.front().frame().capacity();
            frames_.pop_front();
        }
        while (long_reply_ && frames_.size() < long_frames_ahead) {
            write_next();
        }
    }

private:
    struct Entry {
        Frame own;
        commands::Ticket ticket;
        /// If this is set, it takes the place of `own`.
        std::shared_ptr<const Frame> shared{};

        const Frame& frame() const noexcept { return shared ? *shared : own; }
    };

    /// Few, so that they are still in the cache when they are sent.
    static constexpr std::size_t long_frames_ahead = 2;

    commands::Ticket next_ticket() {
        last_ticket_ = holds_frames_ ? durability_.awaited() : last_ticket_;
        return last_ticket_;
    }

    void add(std::deque<Entry>& queue, Entry entry) {
        memory_bytes_ += queue.emplace_back(std::move(entry)).frame().capacity();
    }

    void write_next() {
        add(frames_, {long_reply_->next(), long_ticket_});
        if (long_reply_->is_done()) {
            long_reply_.reset();
            std::ranges::move(behind_, std::back_inserter(frames_));
            behind_.clear();
        }
    }

    const commands::Durability& durability_;
    const memory::MemoryLimit* limit_;
    bool holds_frames_ = true;
    /// Of the last frame. No earlier one has a higher.
    commands::Ticket last_ticket_{};
    std::deque<Entry> frames_;
    /// Its frames follow those, and are followed by `behind_`.
    std::shared_ptr<commands::LongReply> long_reply_;
    commands::Ticket long_ticket_{};
    std::deque<Entry> behind_;
    /// Of the first frame.
    std::size_t sent_ = 0;
    std::size_t memory_bytes_ = 0;
};

}  // namespace ecsd::net
