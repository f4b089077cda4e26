#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "access/tokens/token_list.hpp"
#include "base/protocol_limits.hpp"

// The access file is JSON Lines, with a line for each token:
// {"name":"map","read":["Position"],"write":[],"may":["names"],"sha256":"9f86...0a08"}
namespace ecsd::access {

inline constexpr std::size_t max_access_file_bytes = 4 * mebibyte;

/// An error starts with `place`, and the line.
Result<TokenList> parse_tokens(std::string_view text, std::string_view place);

/// Fails rather than give more than `parse_tokens` takes.
Result<std::string> print_tokens(const TokenList& tokens);

/// A token's line without its digest.
std::string rights_json(const Rights& rights);

}  // namespace ecsd::access
