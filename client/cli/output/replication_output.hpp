#pragma once

#include <string>

#include <ecsd/statistics.hpp>

#include "cli/terminal/output.hpp"
#include "cli/terminal/table.hpp"

namespace ecsd::cli {

/// Why a replica is not following its leader.
std::string hindrance_of(const ReplicationStats& replication);

/// The server's role and, for a replica, how it stands with its leader.
void add_replication(const ReplicationStats& replication, Table& table);

/// Those that follow the server, if any do.
void print_replicas(const ReplicationStats& replication, Output& output);

}  // namespace ecsd::cli
