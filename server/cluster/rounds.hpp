#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>

#include <ecsd/position.hpp>

namespace ecsd::cluster {

/// Says when a leader's answers may go. All that it says in one turn belongs to one *round*, whose
/// number is their ticket. The number then goes to the followers, who send it back.
///
/// Rules `show_committed` and `confirm_reads`: a round is released once it has been confirmed, and
/// all that the journal held at its end is committed.
class Rounds {
public:
    /// How far the journal had come.
    struct Reach {
        std::uint64_t index = 0;
        Sequence sequence{};
        std::uint64_t bytes = 0;
    };

    /// The round for what is said now. It ends at the next `close`.
    std::uint64_t open() noexcept {
        is_open_ = true;
        return closed_ + 1;
    }

    /// False if nothing has been said or journaled since the last time.
    bool close(const Reach& reach) {
        const bool has_grown = reach.index != (held_.empty() ? shown_ : held_.back().reach).index;
        if (has_grown) {
            held_.push_back({closed_ + 1, reach});
        }
        if (!std::exchange(is_open_, false) && !has_grown) {
            return false;
        }
        ++closed_;
        return true;
    }

    /// The leader's term outlasted the end of this round. False if that was known.
    bool confirm(std::uint64_t round) noexcept {
        return std::exchange(confirmed_, std::max(confirmed_, round)) < round;
    }

    void commit(std::uint64_t index) noexcept {
        for (; !held_.empty() && held_.front().reach.index <= index; held_.pop_front()) {
            shown_ = held_.front().reach;
        }
    }

    /// Releases all rounds. Whatever waited for them must have been thrown away.
    void abandon() noexcept {
        confirmed_ = ++closed_;
        is_open_ = false;
        held_.clear();
        shown_ = {};
    }

    std::uint64_t closed() const noexcept { return closed_; }
    std::uint64_t confirmed() const noexcept { return confirmed_; }
    std::uint64_t released() const noexcept {
        return held_.empty() ? confirmed_ : std::min(confirmed_, held_.front().first_round - 1);
    }

    /// That of the last round whose records are committed.
    const Reach& shown() const noexcept { return shown_; }
    bool awaits_records() const noexcept { return !held_.empty(); }
    std::uint64_t uncommitted_bytes() const noexcept {
        return held_.empty() || shown_.index == 0 ? 0 : held_.back().reach.bytes - shown_.bytes;
    }

private:
    struct Held {
        std::uint64_t first_round = 0;
        Reach reach;
    };

    std::deque<Held> held_;
    Reach shown_;
    std::uint64_t closed_ = 0;
    std::uint64_t confirmed_ = 0;
    bool is_open_ = false;
};

}  // namespace ecsd::cluster
