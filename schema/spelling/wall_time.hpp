#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd {

/// Only a label: it may jump either way.
using WallTime = std::chrono::sys_time<std::chrono::microseconds>;

/// `2026-03-01T14:05:09.000250Z`. No digit is left out, so it reads back as the same moment.
/// The format has only the years 0 to 9999, so any other time gives the nearest within them.
std::string to_rfc_3339(WallTime time);

/// Takes a space for the `T`. Digits beyond microseconds are dropped.
Result<WallTime> from_rfc_3339(std::string_view text);

}  // namespace ecsd
