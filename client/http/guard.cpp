#include "http/guard.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>

#include "base/text.hpp"
#include "peer/peer_user.hpp"

namespace ecsd::http {
namespace {

std::string_view without_port(std::string_view authority) {
    if (authority.starts_with('[')) {
        return authority.substr(1, authority.find(']') - 1);
    }
    return authority.substr(0, authority.find(':'));
}

bool is_own_origin(const Credentials& given) {
    return equal_ignoring_case(given.origin, "http://" + given.host) ||
           equal_ignoring_case(given.origin, "https://" + given.host);
}

}  // namespace

std::string bearer_token(const Credentials& given) {
    constexpr std::string_view scheme = "Bearer ";
    const std::string_view header = given.authorization;
    return equal_ignoring_case(header.substr(0, scheme.size()), scheme)
               ? std::string(trimmed(header.substr(scheme.size())))
               : std::string();
}

bool is_loopback_name(std::string_view host) {
    const std::string name(host);
    if (in_addr v4{}; ::inet_pton(AF_INET, name.c_str(), &v4) == 1) {
        return ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET;
    }
    if (in6_addr v6{}; ::inet_pton(AF_INET6, name.c_str(), &v6) == 1) {
        return IN6_IS_ADDR_LOOPBACK(&v6);
    }
    return equal_ignoring_case(host, "localhost");
}

std::optional<Refusal> Guard::check_user(int socket) const {
    if (needs_token || insecure) {
        return std::nullopt;
    }
    const auto own = check_peer_is_own_user_or_root(socket);
    if (own) {
        return std::nullopt;
    }
    return Refusal{403, "with no token, ecsctl admits only its own user and root, but " +
                            own.error().message +
                            ". Start it with a token, or with --insecure to admit everyone"};
}

std::optional<Refusal> Guard::check(const Credentials& given, bool is_public) const {
    // A website can point its own name at 127.0.0.1, and is then its own origin.
    if (on_loopback && !is_loopback_name(without_port(given.host))) {
        return Refusal{403, "the Host header must be localhost or a loopback address"};
    }
    const bool same_origin = given.fetch_site == "same-origin";
    const bool follows_link = is_public && given.fetch_mode == "navigate";
    const bool foreign_site =
        !given.fetch_site.empty() && given.fetch_site != "none" && !same_origin && !follows_link;
    // A proxy may have rewritten Host. With a token to check as well, the browser's word will do.
    const bool foreign_origin =
        !given.origin.empty() && !is_own_origin(given) && (!needs_token || !same_origin);
    if (foreign_site || foreign_origin) {
        return Refusal{403, "requests from other websites are refused"};
    }
    return std::nullopt;
}

}  // namespace ecsd::http
