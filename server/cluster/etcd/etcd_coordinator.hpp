#pragma once

#include <functional>
#include <memory>
#include <string>

#include <ecsd/result.hpp>

#include "cluster/coordinator.hpp"
#include "cluster/etcd/etcd_settings.hpp"

namespace ecsd::cluster {

/// Has a function run on the world's thread. Another thread calls it.
using Post = std::function<void(std::function<void()>)>;

/// A coordinator on a real etcd, with a thread of its own. This does not wait for etcd, and its
/// destructor does so for at most half a second. `post` is used only to answer a read or a swap.
Result<std::unique_ptr<Coordinator>> connect_to_etcd(const EtcdSettings& settings,
                                                     const std::string& cluster_name, Post post);

}  // namespace ecsd::cluster
