#pragma once

#include <ecsd/result.hpp>

#include "flags/flag_types.hpp"
#include "flags/options.hpp"

namespace ecsd {

void add_access(CLI::App& app, Options& options);

/// Takes each token that no flag gave from ECSD_TOKEN or ECSD_READ_TOKEN, which have no flags.
Result<void> read_token_variables(AccessFlags& flags);

/// Overwrites those two where the process's environment shows them.
void erase_token_variables();

/// Resolves the addresses, reads the access file and the certificate, and refuses what would expose
/// the world. It creates and binds nothing.
Result<void> settle_access(Options& options);

}  // namespace ecsd
