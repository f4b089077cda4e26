#pragma once

#include <ecsd/result.hpp>

#include "commands/request.hpp"

namespace ecsd::cluster {
class Member;
}  // namespace ecsd::cluster

// What a member of a cluster refuses before its store sees the request.
namespace ecsd::net {

/// A connection that is `status_only` may ask about the member and move the leader. No other may
/// move the leader.
Result<void> check_for_member(const commands::Request& request, bool is_status_only);

/// Unless it is null, any answer to the request would wait for copies that the cluster lacks, and
/// this is the refusal to send at once.
const Error* blockage_of(const cluster::Member& member, const commands::Request& request);

}  // namespace ecsd::net
