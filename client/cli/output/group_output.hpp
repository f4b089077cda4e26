#pragma once

#include <ecsd/client.hpp>

#include "cli/terminal/output.hpp"

namespace ecsd::cli {

/// As JSON Lines, CSV or a table. For a table it asks `client` which references are stale.
void print_groups(Client& client, const Groups& groups, Output& output);

void print_explanation(const Explanation& explanation, Output& output);

}  // namespace ecsd::cli
