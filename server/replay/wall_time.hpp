#pragma once

#include <string>
#include <string_view>

#include "history.hpp"

namespace ecsd::replay {

/// `2026-03-01T14:05:09.000250Z`. No digit is left out, so it reads back as the same moment.
std::string to_rfc_3339(commands::WallTime time);

/// Takes a space for the `T`. Digits beyond microseconds are dropped.
Result<commands::WallTime> from_rfc_3339(std::string_view text);

}  // namespace ecsd::replay
