#pragma once

#include <string>

#include <ecsd/result.hpp>

#include "flags/flag_types.hpp"
#include "flags/options.hpp"

namespace ecsd {

std::string check_file(const std::string& path);

/// A flag that names a file, from which `token` is read.
CLI::Option* add_token_file(CLI::App& app, const std::string& flag, std::string& token,
                            const std::string& help);

void add_access(CLI::App& app, Options& options);

/// Takes each token that no flag gave from ECSD_TOKEN, ECSD_READ_TOKEN or ECSD_FOLLOW_TOKEN, which
/// have no flags.
Result<void> read_token_variables(AccessFlags& flags);

/// Overwrites those, and etcd's password, where the process's environment shows them.
void erase_token_variables();

/// Resolves the addresses, reads the access file and the certificate, and refuses what would expose
/// the world. It creates and binds nothing.
Result<void> settle_access(Options& options);

}  // namespace ecsd
