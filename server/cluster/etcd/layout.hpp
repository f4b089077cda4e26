#pragma once

#include <string>
#include <string_view>

#include <ecsd/position.hpp>
#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "cluster/etcd/etcd.hpp"

// How a cluster is stored in etcd. The values are JSON, so that `etcdctl get` shows them.

namespace ecsd::cluster {

struct Keys {
    explicit Keys(std::string_view cluster_name);

    std::string member(Id id) const { return members + to_string(id); }

    /// Each of the others starts with it.
    std::string prefix;
    std::string record;
    std::string leader;
    /// The start of each member's key.
    std::string members;
};

std::string stored_form(const ClusterRecord& record);
std::string stored_form(const Presence& presence);

/// It fails on a record that it cannot understand, and passes over such a presence.
Result<View> view_of(const Keys& keys, const Etcd::Entries& entries);

}  // namespace ecsd::cluster
