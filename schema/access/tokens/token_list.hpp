#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "access/rights.hpp"
#include "access/tokens/secret.hpp"

namespace ecsd::access {

/// In one access file.
inline constexpr std::size_t max_tokens = 4096;

struct Token {
    Digest digest;
    SharedRights rights;

    const std::string& name() const { return rights->token; }
};

/// Tokens in the order in which they were added. No two have the same name or digest.
class TokenList {
public:
    Result<void> add(Token token);
    Result<void> remove(std::string_view name);

    /// Null if there is none. It lasts until the list changes.
    const Token* find(const Digest& digest) const;

    const std::vector<Token>& all() const { return tokens_; }

private:
    std::vector<Token> tokens_;

    /// Gives a place in `tokens_`.
    std::map<Digest, std::size_t> by_digest_;
    std::set<std::string> names_;
};

}  // namespace ecsd::access
