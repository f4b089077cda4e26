#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

namespace ecsd {

/// How a server starts its refusal of a client that has brought no token.
inline constexpr std::string_view token_needed = "this server needs a token";

/// Tokens are guessed online only, and this many characters of a random one are beyond that.
inline constexpr std::size_t min_token_bytes = 16;
inline constexpr std::size_t max_token_bytes = 1024;

/// The token in `file` if that is given; else in the environment's `variable`, or in the file that
/// `variable`_FILE names; else empty. A byte order mark and surrounding white space are dropped.
/// What is left must be printable ASCII with no spaces. No error repeats any of it.
Result<std::string> find_token(const std::string& file, const std::string& variable);

/// The same rules for a token that is at hand. `source` names it in errors.
Result<std::string> checked_token(std::string_view text, std::string_view source);

}  // namespace ecsd
