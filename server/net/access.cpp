#include "net/access.hpp"

#include <memory>

#include "base/failure.hpp"
#include "wire/token.hpp"

namespace ecsd::net {

Result<access::SharedRights> rights_for(const Tokens& tokens, std::string_view offered) {
    if (tokens.full.empty()) {
        return access::unrestricted();
    }
    // The advice comes from here, since a client cannot tell whether the server has a token.
    constexpr std::string_view advice =
        "give the server's token in ECSD_TOKEN, ECSD_TOKEN_FILE or the client's own option, such "
        "as ecsctl's --token-file FILE";
    if (offered.empty()) {
        return failure(ErrorCode::access_denied, "this server needs a token; {}", advice);
    }
    const bool is_full = tokens_match(offered, tokens.full);
    const bool is_read_only = tokens_match(offered, tokens.read_only);
    if (!is_full && !is_read_only) {
        return failure(ErrorCode::access_denied,
                       "the token is not one that this server accepts; {}", advice);
    }
    static const auto full =
        std::make_shared<const access::Rights>(access::all_rights(std::string(access::main_token)));
    static const auto read_only =
        std::make_shared<const access::Rights>(access::read_only_rights());
    return is_full ? full : read_only;
}

}  // namespace ecsd::net
