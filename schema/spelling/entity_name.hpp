#pragma once

#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd {

/// True for digits, `v`, digits, even where the numbers are too large for a handle.
bool looks_like_handle(std::string_view text);

/// An entity's name is UTF-8, within its limit, not empty, and does not look like a handle.
Result<void> check_entity_name(std::string_view name);

}  // namespace ecsd
