#pragma once

#include <cstdint>
#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd::cli {

/// `subject` is what the error calls it.
Result<std::int64_t> parse_integer(std::string_view subject, std::string_view text,
                                   std::int64_t least, std::int64_t most);

}  // namespace ecsd::cli
