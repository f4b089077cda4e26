#pragma once

#include <string>

#include "bench/peers/peer.hpp"
#include "bench/workloads/workload.hpp"

namespace bench {

/// A store of trails under test, with a server of its own. It times and checks as a `Peer` does.
class TrailPeer {
public:
    TrailPeer(const TrailPeer&) = delete;
    TrailPeer& operator=(const TrailPeer&) = delete;
    virtual ~TrailPeer() = default;

    virtual std::string name() const = 0;

    /// Adds a new point to every trail, and trims each to `TrailModel::length`.
    virtual Seconds push() = 0;
    virtual Seconds read_all() = 0;

protected:
    TrailPeer() = default;
};

}  // namespace bench
