#pragma once

#include <cstdint>
#include <optional>

#include "cli/flags/offers.hpp"
#include "cli/flags/typed_line.hpp"

namespace ecsd::cli {

/// Entity names are offered from among this many entities.
inline constexpr std::uint64_t max_entities_searched = 10'000;

/// Asks the line's server for the names that fit a value. Nothing if the value is not of a kind
/// that the server knows; no words if the server does not answer.
std::optional<Offers> world_offers(const TypedLine& line);

}  // namespace ecsd::cli
