#pragma once

#include <optional>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include "net/service.hpp"

namespace ecsd::net {

/// Has the watches' updates made in rounds, a slice at a time, with a turn for every client between
/// two slices. After a long round it rests for as long again, so that watchers, however many, take
/// about half of the server's time at most; their changes merge meanwhile.
class UpdatePacer {
public:
    UpdatePacer(asio::io_context& io, Service& service) : service_(service), timer_(io) {}

    /// To be called after anything that may have given a watch something to say.
    void pace();

private:
    void run_slice(Instant::duration time);
    void end_round();

    Service& service_;
    asio::steady_timer timer_;
    /// Set during a round.
    std::optional<Instant> round_start_;
    Instant rested_;
    std::optional<Instant> awaited_;
};

}  // namespace ecsd::net
