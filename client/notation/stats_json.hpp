#pragma once

#include <string>

#include <ecsd/client.hpp>

#include "types/catalog.hpp"

namespace ecsd::cli {

/// The line of `stats --json`, for the reply that `client` had last.
std::string stats_json(const Client& client, const Catalog& catalog, const Statistics& stats);

std::string cluster_json(const ClusterStats& cluster);

/// How far the world has come. A member's client may have no position of its own.
Sequence sequence_of(const Client& client, const Statistics& stats);

}  // namespace ecsd::cli
