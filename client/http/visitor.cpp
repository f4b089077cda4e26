#include "http/visitor.hpp"

#include "access/tokens/secret.hpp"
#include "base/failure.hpp"
#include "wire/token.hpp"

namespace ecsd::http {

Result<Client> connect_as_visitor(Options own, const std::string& token) {
    if (token.empty()) {
        return own.token.empty() ? connect(own)
                                 : failure(ErrorCode::access_denied, "this needs a token");
    }
    if (const auto checked = checked_token(token, "the request"); !checked) {
        return Error{ErrorCode::access_denied, checked.error().message};
    }
    const bool is_own = access::digest_of(token) == access::digest_of(own.token);
    own.token = token;
    auto client = connect(own);
    if (client && client->server().rights.token.empty() && !is_own) {
        return failure(ErrorCode::access_denied,
                       "the server names no tokens, so this needs the one that ecsctl was given");
    }
    return client;
}

void require_tokens(Site& site, const Options& own) {
    site.check_token = [own](const std::string& token) -> Result<void> {
        ECSD_TRY(connect_as_visitor(own, token));
        return {};
    };
    site.trusted_token = own.token;
}

Response unauthorized(const Error& refusal) {
    return {.body = refusal.message + '\n', .status = 401};
}

}  // namespace ecsd::http
