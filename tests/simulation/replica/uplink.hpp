#pragma once

#include <memory>
#include <optional>

#include "replication/replica/link.hpp"
#include "simulation/server.hpp"
#include "simulation/socket.hpp"

namespace ecsd::test::simulation {

/// Stands in for `net::LeaderDialler`: one connection at a time, from a replica to its leader.
class Uplink {
public:
    bool is_open() const { return link_.has_value(); }

    /// `own` is the replica's server. It does nothing if the socket is null.
    void open(replication::Replica& replica, Server& own, std::shared_ptr<Socket> socket);
    /// Sends a little, receives a little, and takes a turn if one has been asked for.
    void move(Random& random);
    void run_timer(net::Instant now);
    /// The leader's bytes stop at a random one.
    void sever(Random& random);
    void hang_up();

private:
    Server* own_ = nullptr;
    std::shared_ptr<Socket> socket_;
    std::optional<replication::Link> link_;
    bool is_woken_ = false;
    net::Instant next_upkeep_;
};

}  // namespace ecsd::test::simulation
