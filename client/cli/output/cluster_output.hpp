#pragma once

#include <string>

#include <ecsd/cluster.hpp>

#include "cli/terminal/output.hpp"
#include "cli/terminal/table.hpp"

namespace ecsd::cli {

/// Enough of its id to name it to `handover`.
std::string short_id(const MemberStats& member);

/// Why a member neither takes writes nor follows.
std::string hindrance_of(const ClusterStats& cluster);

/// The cluster's name, leader and term, and what is wrong.
void add_cluster(const ClusterStats& cluster, Table& table);

void print_members(const ClusterStats& cluster, Output& output);

}  // namespace ecsd::cli
