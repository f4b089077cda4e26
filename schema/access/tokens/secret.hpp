#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ecsd::access {

/// A token's SHA-256. It is all that is kept of one, so the time that a comparison takes can give
/// away no more than the access file would.
using Digest = std::array<std::uint8_t, 32>;

Digest digest_of(std::string_view token);

/// 64 hexadecimal digits, as `sha256sum` prints them.
std::string to_hex(const Digest& digest);
std::optional<Digest> parse_digest(std::string_view hex);

/// 128 random bits, as 32 hexadecimal digits.
std::string make_token();

/// Whether it has the form of a token from `make_token` or `openssl rand -hex 16`, or a longer one.
/// No rate of guessing finds such a token.
bool is_beyond_guessing(std::string_view token);

}  // namespace ecsd::access
