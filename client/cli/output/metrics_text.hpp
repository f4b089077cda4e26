#pragma once

#include <cstddef>
#include <string>

#include <ecsd/client.hpp>

// The Prometheus text format, version 0.0.4.
namespace ecsd::cli {

/// Users choose these names, so only the oldest get series of their own.
inline constexpr std::size_t max_component_series = 1000;
inline constexpr std::size_t max_index_series = 1000;
inline constexpr std::size_t max_client_series = 100;

std::string metrics_text(const ServerInfo& server, Sequence sequence, const Statistics& stats);

/// Only `ecsd_up 0`, so that no old value passes for a current one.
std::string metrics_text_without_server();

}  // namespace ecsd::cli
