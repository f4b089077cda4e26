#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "expressions/assignment.hpp"

namespace ecsd {

/// Whether a word is a decimal number with no sign, such as `7`, `.5` or `1.5e-3`.
bool is_decimal(std::string_view text);

/// A decimal's exact value, if that is a whole number below 2^64, however it is written.
std::optional<std::uint64_t> whole_number(std::string_view decimal);

/// A decimal as a `Term::constant`. For integer arithmetic it must be a `whole_number`.
Result<std::uint64_t> constant_bits(std::string_view decimal, Arithmetic arithmetic);

}  // namespace ecsd
