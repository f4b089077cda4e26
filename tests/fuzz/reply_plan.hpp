#pragma once

#include <protocol_generated.h>

#include "client/cpp/request_plan.hpp"
#include "client/cpp/update_decoder.hpp"

// What the client would expect of the answers to commands on the sample world.

namespace ecsd::fuzz {

void plan_command(const wire::Command& command, detail::RequestPlan& plan);

/// One with an odd id is typed.
detail::WatchPlan plan_watch(const wire::Watch& watch);

}  // namespace ecsd::fuzz
