#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd {

/// Always in seconds, and exact: `5s`, `4.998s`, `0.000001s`.
std::string duration_text(std::chrono::microseconds duration);

/// For a person, in one unit: `40 s`, `9 min`, `3.5 h`, `7 d`.
std::string rough_duration(std::chrono::duration<double> duration);

/// Reads `250ms`, `1.5h` or `1h30m`, from zero to `max_ttl_us`, to the nearest microsecond. The
/// units are us, ms, s, m, h and d, in any letter case. A number alone is seconds.
Result<std::chrono::microseconds> parse_duration(std::string_view text);

/// For a duration where a number alone is too easily meant in another unit than seconds.
bool has_time_unit(std::string_view duration);

}  // namespace ecsd
