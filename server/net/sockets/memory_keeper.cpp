#include "net/sockets/memory_keeper.hpp"

#include <algorithm>
#include <chrono>

#include "memory/heap.hpp"
#include "net/session.hpp"

namespace ecsd::net {
namespace {

constexpr std::chrono::milliseconds pause_between_compactions{1};
/// However the world churns, compaction takes a twentieth of the server's time at most.
constexpr int rest_per_busy_time = 19;
constexpr std::chrono::minutes longest_compaction_rest{5};

/// Giving pages back to the system walks the whole heap.
constexpr std::uint64_t least_worth_returning = mebibyte;

}  // namespace

void MemoryKeeper::upkeep() {
    return_free_memory();
    if (!is_in_round_ && service_.now() >= rested_) {
        busy_ = {};
        take_turn();
    }
}

void MemoryKeeper::take_turn() {
    const auto start = service_.now();
    auto now = start;
    do {
        is_in_round_ = service_.store.compact();
        now = service_.now();
    } while (is_in_round_ && now - start < Session::turn_length);
    busy_ += now - start;
    if (!is_in_round_) {
        rested_ =
            now + std::min<Instant::duration>(rest_per_busy_time * busy_, longest_compaction_rest);
        return;
    }
    timer_.expires_after(pause_between_compactions);
    timer_.async_wait([this](asio::error_code cancelled) {
        if (!cancelled) {
            take_turn();
        }
    });
}

void MemoryKeeper::return_free_memory() {
    most_held_bytes_ = std::max(most_held_bytes_, memory::held_bytes());
    service_.world_memory.trim();
    service_.buffers.trim();
    if (const auto held = memory::held_bytes(); held + least_worth_returning <= most_held_bytes_) {
        memory::return_free_pages();
        most_held_bytes_ = held;
    }
}

}  // namespace ecsd::net
