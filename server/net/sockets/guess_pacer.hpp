#pragma once

#include <utility>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include "access/tokens/guess_limiter.hpp"
#include "net/service.hpp"

namespace ecsd::net {

/// Moves the lines of tokens that wait to be checked. It does nothing while there are none.
class GuessPacer {
public:
    GuessPacer(asio::io_context& io, Service& service) : service_(service), timer_(io) {}

    /// To be called after any session's turn.
    void pace() {
        if (!service_.guesses.has_waiting() || std::exchange(is_set_, true)) {
            return;
        }
        timer_.expires_after(access::guess_interval / 5);
        timer_.async_wait([this](asio::error_code cancelled) {
            if (!cancelled) {
                is_set_ = false;
                service_.guesses.advance(service_.now());
                pace();
            }
        });
    }

private:
    Service& service_;
    asio::steady_timer timer_;
    bool is_set_ = false;
};

}  // namespace ecsd::net
