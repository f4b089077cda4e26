#pragma once

#include <optional>

#include <ecsd/client.hpp>

#include "cli/upsert/upsert.hpp"

// Why the server would refuse an upsert's request, found without sending it.
namespace ecsd::cli {

std::optional<Error> find_missing_right(const Upsert& upsert, const ServerInfo& server);

/// A bound, a name, a key or a relation. The error has its line.
std::optional<Error> find_broken_rule(const Upsert& upsert, Client& client);

}  // namespace ecsd::cli
