#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "replay/player.hpp"

namespace ecsd::debugger {

/// A summary has no more lines than this, and then one that counts the operations left out.
inline constexpr std::size_t most_summary_lines = 24;
inline constexpr std::size_t most_summary_line_bytes = 1024;

/// What a change did, in the words of `ecsd journal`. The player must stand just after it.
std::vector<std::string> summarise_request(const journal::Record& change,
                                           const replay::Player& player);

}  // namespace ecsd::debugger
