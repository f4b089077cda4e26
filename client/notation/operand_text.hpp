#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/client.hpp>

namespace ecsd::cli {

/// `subject` is what the error calls it.
Result<std::int64_t> parse_integer(std::string_view subject, std::string_view text,
                                   std::int64_t least, std::int64_t most);

/// Component names, given one by one or with commas between them.
Result<std::vector<std::string_view>> component_names(std::span<const std::string> lists);
Result<std::vector<ComponentKey>> component_keys(std::span<const std::string> lists);

}  // namespace ecsd::cli
