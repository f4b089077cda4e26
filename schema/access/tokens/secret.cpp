#include "access/tokens/secret.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <ecsd/invariant.hpp>

#include "base/text.hpp"

namespace ecsd::access {
namespace {

constexpr std::size_t random_token_bytes = 16;

}  // namespace

Digest digest_of(std::string_view token) {
    Digest digest{};
    const auto* bytes = reinterpret_cast<const unsigned char*>(token.data());
    invariant(SHA256(bytes, token.size(), digest.data()) != nullptr, "OpenSSL has SHA-256");
    return digest;
}

std::string to_hex(const Digest& digest) {
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::optional<Digest> parse_digest(std::string_view hex) {
    Digest digest{};
    if (hex.size() != 2 * digest.size()) {
        return std::nullopt;
    }
    for (std::size_t i = 0; i < digest.size(); ++i) {
        if (!parse_whole(hex.substr(2 * i, 2), digest[i], 16)) {
            return std::nullopt;
        }
    }
    return digest;
}

std::string make_token() {
    std::array<std::uint8_t, random_token_bytes> bytes{};
    invariant(RAND_priv_bytes(bytes.data(), random_token_bytes) == 1, "the system has randomness");
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool is_beyond_guessing(std::string_view token) {
    return token.size() >= 2 * random_token_bytes &&
           std::ranges::all_of(token, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

}  // namespace ecsd::access
