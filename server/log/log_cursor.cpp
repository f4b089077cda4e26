#include "log/log_cursor.hpp"

#include <algorithm>
#include <utility>

namespace ecsd::log {

Cursor::Cursor(std::uint64_t next_number, Sieve sieve)
    : next_number_(std::max<std::uint64_t>(next_number, 1)), sieve_(std::move(sieve)) {}

Page Cursor::read(const LogRing& ring, std::size_t max_bytes) {
    std::uint64_t number = std::clamp(next_number_, ring.first_number(), ring.next_number());
    Page page;
    page.missed = number > next_number_ ? number - next_number_ : 0;
    for (std::size_t bytes = 0; number < ring.next_number(); ++number) {
        const Line& line = ring.at(number);
        if (!sieve_.passes(line)) {
            continue;
        }
        bytes += line_overhead_bytes + line.source.size() + line.text.size();
        if (bytes > max_bytes && !page.lines.empty()) {
            break;
        }
        page.lines.push_back(&line);
    }
    next_number_ = number;
    return page;
}

std::uint64_t start_of_tail(const LogRing& ring, std::size_t count, const Sieve& sieve) {
    std::uint64_t number = ring.next_number();
    while (count > 0 && number > ring.first_number()) {
        if (sieve.passes(ring.at(--number))) {
            --count;
        }
    }
    return number;
}

}  // namespace ecsd::log
