#pragma once

#include <ecsd/client.hpp>

#include "cli/terminal/output.hpp"

namespace ecsd::cli {

/// The changes, then the losses. It asks the server for the names of the first entities that lose.
void print_migration(const Migrated& migrated, bool is_dry_run, Client& client, Output& output);

}  // namespace ecsd::cli
