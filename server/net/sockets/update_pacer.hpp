#pragma once

#include <optional>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include "net/service.hpp"

namespace ecsd::net {

/// Has the watches' updates made in rounds. After a long round it rests for as long again, so that
/// watchers, however many, take about half of the server's time at most; their changes merge
/// meanwhile.
class UpdatePacer {
public:
    UpdatePacer(asio::io_context& io, Service& service) : service_(service), timer_(io) {}

    /// To be called after anything that may have given a watch something to say.
    void pace();

private:
    void begin_round(Instant start);

    Service& service_;
    asio::steady_timer timer_;
    bool is_in_round_ = false;
    Instant rested_;
    std::optional<Instant> awaited_;
};

}  // namespace ecsd::net
