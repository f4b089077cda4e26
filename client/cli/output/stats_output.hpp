#pragma once

#include <chrono>
#include <string>

#include <ecsd/client.hpp>
#include <ecsd/statistics.hpp>

#include "cli/terminal/output.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// `12.5 us`, `3.0 ms`.
std::string latency_text(std::chrono::nanoseconds duration);

/// As one line of JSON, or as tables. `stats` is from the reply that `client` had last.
void print_stats(const Client& client, const Catalog& catalog, const Statistics& stats,
                 Output& output);

}  // namespace ecsd::cli
