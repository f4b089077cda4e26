#pragma once

#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd {

/// A request's note is UTF-8, and within its limit.
Result<void> check_note(std::string_view text);

}  // namespace ecsd
