#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <ecsd/watch.hpp>

// What `ecsctl watch` prints, as JSON or for a person.
namespace ecsd::cli {

std::string reset_line(const RawWatchUpdate& update, bool json);
std::string event_line(const RawWatchUpdate& update, const RawWatchUpdate::Part& part,
                       std::size_t row, bool json);
/// Ends an update, and says where to resume.
std::string position_line(const RawWatchUpdate& update, bool json);

}  // namespace ecsd::cli
