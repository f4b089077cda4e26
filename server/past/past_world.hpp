#pragma once

#include <ecsd/result.hpp>

#include "past/daemon_link.hpp"

namespace ecsd::past {

/// Rebuilds the world at the moment that was asked for, and serves it to the daemon's client for as
/// long as that stays. After an error nothing has been sent.
Result<void> serve_moment(const DaemonLink& daemon, const replay::Warn& warn);

}  // namespace ecsd::past
