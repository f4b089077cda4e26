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
/// For an update that has a ranking.
std::string ranking_line(const RawWatchUpdate& update, bool json);
/// Begins the first update for these parameters.
std::string params_line(const RawWatchUpdate& update, const Parameters& parameters, bool json);
/// Ends an update, and says where to resume.
std::string position_line(const RawWatchUpdate& update, bool json);

}  // namespace ecsd::cli
