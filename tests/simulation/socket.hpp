#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <utility>

#include "commands/world_clock.hpp"
#include "support/random.hpp"

namespace ecsd::test::simulation {

/// Bytes on their way in one direction.
class Pipe {
public:
    std::size_t size() const { return bytes_.size() - taken_; }

    bool is_held_up() const { return partitions != nullptr && *partitions > 0; }
    /// Whether its reader can get bytes now, or learn that it has ended.
    bool has_news() const { return (size() > 0 || is_ended) && !is_held_up(); }

    void write(std::span<const std::byte> bytes) {
        if (!is_ended) {
            bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        }
    }

    /// Delivers a piece of random size, and says how large that was.
    std::size_t read(std::span<std::byte> space, Random& random) {
        const auto count = bytes_.copy(reinterpret_cast<char*>(space.data()),
                                       std::min(space.size(), piece_bytes(random)), taken_);
        taken_ += count;
        if (2 * taken_ >= bytes_.size()) {
            bytes_.erase(0, std::exchange(taken_, 0));
        }
        return count;
    }

    /// Loses all from a random byte on.
    void cut(Random& random) { bytes_.resize(taken_ + random.below(size() + 1)); }

    static std::size_t piece_bytes(Random& random) {
        static constexpr std::array<std::size_t, 6> bounds{8,       300,       4000,
                                                           100'000, 1'000'000, 1'000'000};
        return 1 + random.below(random.pick(bounds));
    }

    /// Its reader learns so after the last byte.
    bool is_ended = false;
    /// Nothing arrives while this count is above zero.
    const int* partitions = nullptr;

private:
    std::string bytes_;
    std::size_t taken_ = 0;
};

/// When the server ran something, which no message says.
struct Occasion {
    commands::WorldTime time{};
    /// The journal has lately had no room for an expiry.
    bool may_be_overdue = false;
};

struct Socket {
    /// The server writes no more while this much is unread.
    static constexpr std::size_t window_bytes = 200'000;

    Pipe to_server;
    Pipe to_client;
    /// The client has gone, though the server may not know that for long.
    bool is_abandoned = false;
    /// One for each reply that has been made and not yet read.
    std::deque<Occasion> occasions;
};

}  // namespace ecsd::test::simulation
