#pragma once

#include <protocol_generated.h>

#include "cpp/replies/update_decoder.hpp"
#include "cpp/requests/request_plan.hpp"

// What the client would expect of the answers to commands on the sample world.

namespace ecsd::fuzz {

void plan_command(const wire::Command& command, detail::RequestPlan& plan);

/// One with an odd id is typed.
detail::WatchPlan plan_watch(const wire::Watch& watch);

}  // namespace ecsd::fuzz
