#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <ecsd/result.hpp>

#include "replay/recording.hpp"

namespace ecsd::past {

/// Answers what the server has put to `net::Readers::ask`.
Result<std::vector<std::byte>> run_job(const replay::Recording& recording,
                                       std::span<const std::byte> question);

}  // namespace ecsd::past
