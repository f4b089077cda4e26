#pragma once

#include <optional>
#include <string_view>

namespace ecsd {

/// Takes a finite number such as `-1.5e3` off the front of `text`, as `std::from_chars` reads it.
/// The libc++ of macOS has that only for integers. `Float` is `float`, `double` or `long double`.
template <class Float>
std::optional<Float> take_decimal(std::string_view& text);

}  // namespace ecsd
