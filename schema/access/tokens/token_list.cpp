#include "access/tokens/token_list.hpp"

#include <utility>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"

namespace ecsd::access {

Result<void> TokenList::add(Token token) {
    if (names_.contains(token.name())) {
        return failure(ErrorCode::name_taken, "there is already a token named {}",
                       in_quotes(token.name()));
    }
    if (const Token* twin = find(token.digest)) {
        return failure(ErrorCode::invalid_argument, "{} is the same token as {}; make another",
                       in_quotes(token.name()), in_quotes(twin->name()));
    }
    by_digest_.emplace(token.digest, tokens_.size());
    names_.insert(token.name());
    tokens_.push_back(std::move(token));
    return {};
}

Result<void> TokenList::remove(std::string_view name) {
    TokenList rest;
    std::vector<std::string_view> names;
    for (const Token& token : tokens_) {
        if (token.name() != name) {
            names.emplace_back(token.name());
            ECSD_TRY(rest.add(token));
        }
    }
    if (names.size() == tokens_.size()) {
        return failure(ErrorCode::unknown_name, "there is no token named {}.{}", in_quotes(name),
                       suggestion(name, names));
    }
    *this = std::move(rest);
    return {};
}

const Token* TokenList::find(const Digest& digest) const {
    const auto found = by_digest_.find(digest);
    return found == by_digest_.end() ? nullptr : &tokens_[found->second];
}

}  // namespace ecsd::access
