#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "log/log_line.hpp"
#include "log/log_ring.hpp"

namespace ecsd::log {

/// What a line costs in a page beyond its source and text: room for its encoding on the wire.
inline constexpr std::size_t line_overhead_bytes = 64;

struct Page {
    std::uint64_t missed = 0;        ///< Lines of any level overwritten before they were reached.
    std::vector<const Line*> lines;  ///< Valid until the next write to the log.
};

/// The lines that a reader gets.
struct Sieve {
    /// The lowest.
    Level level = Level::debug;
    /// Its `Source::token`, if some of the world is hidden from that.
    std::optional<std::string> limited_token{};

    bool passes(const Line& line) const {
        return line.level >= level &&
               (!limited_token || line.readers.everyone || line.readers.token == *limited_token);
    }
};

/// One reader's place in the ring. The ring does not know its readers, so none can hold it up.
class Cursor {
public:
    /// Zero means line 1, and a number that the ring has not
    /// reached by the first read means its end.
    Cursor(std::uint64_t next_number, Sieve sieve);

    /// The next lines that fit in `max_bytes`, and at least one if any is waiting.
    Page read(const LogRing& ring, std::size_t max_bytes);

    /// Whether `read` would change nothing. If not, its page may still be empty.
    bool caught_up(const LogRing& ring) const { return next_number_ == ring.next_number(); }

    std::uint64_t next_number() const { return next_number_; }

private:
    std::uint64_t next_number_;
    Sieve sieve_;
};

/// Where the last `count` lines that pass begin, or the ring's start if it has fewer.
std::uint64_t start_of_tail(const LogRing& ring, std::size_t count, const Sieve& sieve);

}  // namespace ecsd::log
