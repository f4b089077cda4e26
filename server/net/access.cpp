#include "net/access.hpp"

#include <memory>
#include <utility>

#include "access/tokens/access_file.hpp"
#include "access/tokens/secret.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "wire/token.hpp"

namespace ecsd::net {

Result<void> Tokens::add(std::string_view token, access::Rights rights) {
    const access::Token entry{access::digest_of(token),
                              std::make_shared<const access::Rights>(std::move(rights))};
    ECSD_TRY(all_.add(entry));
    return lasting_.add(entry);
}

Result<void> Tokens::read(const std::string& access_file) {
    const auto listed = access::read_access_file(access_file);
    ECSD_TRY(listed);
    access::TokenList all = lasting_;
    for (const access::Token& token : listed->all()) {
        const access::Token* old = all_.find(token.digest);
        const auto added = all.add(old != nullptr && *old->rights == *token.rights ? *old : token);
        if (!added) {
            return failure(ErrorCode::invalid_argument,
                           "{} clashes with --token-file or --read-token-file: {}",
                           printable(access_file), added.error().message);
        }
    }
    file_ = access_file;
    all_ = std::move(all);
    return {};
}

Result<access::Token> Tokens::find(std::string_view offered) const {
    // The advice comes from here, since a client cannot tell whether the server has a token.
    constexpr std::string_view advice =
        "give the server's token in ECSD_TOKEN, ECSD_TOKEN_FILE or the client's own option, such "
        "as ecsctl's --token-file FILE";
    if (offered.empty()) {
        return failure(ErrorCode::access_denied, "{}; {}", token_needed, advice);
    }
    if (const access::Token* token = all_.find(access::digest_of(offered))) {
        return *token;
    }
    return failure(ErrorCode::access_denied, "the token is not one that this server accepts; {}",
                   advice);
}

bool Tokens::is_guess(std::string_view offered) const {
    return are_required() && !offered.empty() &&
           !(access::is_beyond_guessing(offered) && find(offered));
}

}  // namespace ecsd::net
