#pragma once

#include <CLI/CLI.hpp>

#include <ecsd/result.hpp>

#include "cluster/etcd/etcd_settings.hpp"

namespace ecsd {

inline constexpr const char* cluster_group = "Cluster";
inline constexpr const char* etcd_password_variable = "ECSD_ETCD_PASSWORD";

/// `--etcd`, and how to reach it.
void add_etcd(CLI::App& app, cluster::EtcdSettings& settings);

/// Once flags and variables have been read: takes the password from the environment, unless a file
/// gave it, and checks the whole.
Result<void> settle_etcd(cluster::EtcdSettings& settings);

}  // namespace ecsd
