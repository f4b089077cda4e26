#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>
#include <ecsd/watch.hpp>

// What `ecsctl watch` prints, as JSON or for a person.
namespace ecsd::cli {

std::string reset_line(const RawUpdate& update, bool json);
std::string event_line(const RawUpdate& update, const RawUpdate::Part& part, std::size_t row,
                       bool json);
/// Ends an update, and says where to resume.
std::string position_line(const RawUpdate& update, bool json);

/// Reads the position of such a line.
Result<WorldPosition> parse_position(std::string_view text);

}  // namespace ecsd::cli
