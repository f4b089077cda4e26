#pragma once

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include <ecsd/result.hpp>

#include "cpp/connection/deadline.hpp"

namespace ecsd::detail {

/// How soon a search for the server must end. By default it takes what the options allow.
struct Haste {
    /// It tries each address once, and no more after this.
    Deadline deadline{std::chrono::milliseconds::max()};
    std::chrono::milliseconds per_address = std::chrono::milliseconds::max();
};

/// Paces the attempts to reach a lost server, over as many calls as that takes. So a call that has
/// a deadline, such as a poll, does not last for a whole failover.
class Outage {
public:
    /// `greeting_time` is how long the lost server had taken to welcome the client.
    Outage(Error loss, std::chrono::milliseconds greeting_time)
        : loss_(std::move(loss)), least_wait_(2 * greeting_time + slack) {}

    const Error& loss() const { return loss_; }

    void put_off(std::chrono::milliseconds pause) { next_attempt_ = Deadline(pause); }

    /// Sleeps until the next attempt is due. False if the deadline comes first.
    bool await_attempt(Deadline deadline) const {
        std::this_thread::sleep_for(std::min(next_attempt_.left(), deadline.left()));
        return next_attempt_.passed();
    }

    /// The wait for a silent address grows with the outage, since the server may only be slow.
    Haste haste(Deadline deadline) const {
        const auto age = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - began_);
        return {deadline, std::max({deadline.left(), least_wait_, age / 8})};
    }

private:
    using Clock = std::chrono::steady_clock;

    static constexpr std::chrono::milliseconds slack{20};

    Error loss_;
    std::chrono::milliseconds least_wait_;
    Clock::time_point began_ = Clock::now();
    Deadline next_attempt_{{}};
};

}  // namespace ecsd::detail
