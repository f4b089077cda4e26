#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "simulation/inbox.hpp"
#include "simulation/server.hpp"
#include "simulation/trace.hpp"

namespace ecsd::test::simulation {

/// Asks for one handover, as `ecsctl handover` does.
class Mover {
public:
    /// With no `successor`, the leader chooses. It must succeed only once a leader has served
    /// `least_term` or a later one.
    Mover(Trace& trace, Server& leader, std::string successor, std::uint64_t least_term);
    /// Asks this member to recover the cluster instead.
    Mover(Trace& trace, Server& member);

    /// Reads a little. False once the connection has ended. `served_term` is the highest that a
    /// leader has served, or would have.
    bool act(std::uint64_t served_term);

private:
    Trace& trace_;
    std::string successor_;
    std::uint64_t least_term_ = 0;
    bool is_recovery_ = false;
    std::shared_ptr<Socket> socket_;
    Inbox inbox_;
};

}  // namespace ecsd::test::simulation
