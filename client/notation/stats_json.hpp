#pragma once

#include <string>

#include <ecsd/client.hpp>

#include "types/catalog.hpp"

namespace ecsd::cli {

/// The line of `stats --json`, for the reply that `client` had last.
std::string stats_json(const Client& client, const Catalog& catalog, const Statistics& stats);

}  // namespace ecsd::cli
