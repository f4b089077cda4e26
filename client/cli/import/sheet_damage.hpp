#pragma once

#include <cstddef>
#include <string_view>

namespace ecsd::cli {

/// The digits that a spreadsheet keeps of a number. It writes zeros for the rest.
inline constexpr std::size_t spreadsheet_digits = 15;

/// The way out of a suspicion, after the advice on mending its cause.
inline constexpr std::string_view verbatim_advice = "If it is right as it stands, pass --verbatim";

}  // namespace ecsd::cli
