#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <ecsd/invariant.hpp>
#include <ecsd/ring_buffer.hpp>

#include "log/log_line.hpp"

namespace ecsd::log {

/// The newest lines, by number: from `first_number()` up to but not including `next_number()`.
class LogRing {
public:
    explicit LogRing(std::size_t capacity) : lines_(capacity) {}

    std::size_t capacity() const { return lines_.capacity(); }
    std::uint64_t first_number() const { return lines_.overwritten() + 1; }
    std::uint64_t next_number() const { return first_number() + lines_.size(); }

    const Line& at(std::uint64_t number) const {
        invariant(number >= first_number() && number < next_number(), "a line is in the ring");
        return lines_[number - first_number()];
    }

    /// Gives the line its number.
    void append(Line line) {
        line.number = next_number();
        lines_.push(std::move(line));
    }

    /// Until then, the newest line has no readers of its own.
    void open_newest_to(Readers readers) { lines_[lines_.size() - 1].readers = std::move(readers); }

private:
    RingBuffer<Line> lines_;
};

}  // namespace ecsd::log
