#pragma once

#include <cstdint>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include "net/service.hpp"

namespace ecsd::net {

/// Compacts the world between clients' turns, and gives free memory back to the system.
class MemoryKeeper {
public:
    MemoryKeeper(asio::io_context& io, Service& service) : service_(service), timer_(io) {}

    /// To be called about once a second.
    void upkeep();

private:
    void take_turn();
    void return_free_memory();

    Service& service_;
    asio::steady_timer timer_;
    bool is_in_round_ = false;
    /// What the turns of this round have taken.
    Instant::duration busy_{};
    Instant rested_;
    /// Since memory was last given back.
    std::uint64_t most_held_bytes_ = 0;
};

}  // namespace ecsd::net
