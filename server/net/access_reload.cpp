#include "net/access_reload.hpp"

#include <cstddef>
#include <filesystem>
#include <new>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "access/tokens/grant.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "net/session.hpp"

namespace ecsd::net {
namespace {

Result<void> check_still_allowed(const Tokens& tokens, const Peer& peer) {
    const auto name = in_quotes(peer.rights->token);
    const access::Token* token = tokens.list().find(peer.token_digest);
    if (token == nullptr) {
        return failure(ErrorCode::access_denied, "the token {} has been removed", name);
    }
    // The journal must not go on recording a name that may now be another token's.
    if (token->name() != peer.rights->token) {
        return failure(ErrorCode::access_denied, "the token {} has been renamed; connect again",
                       name);
    }
    if (token->rights != peer.rights && !access::covers(*token->rights, *peer.rights)) {
        return failure(ErrorCode::access_denied,
                       "the token {} has lost some of its rights; connect again to use the rest",
                       name);
    }
    return {};
}

std::size_t end_sessions_that_lost_rights(Service& service) {
    std::size_t ended = 0;
    for (const auto& [number, session] : service.sessions) {
        if (!session->is_admitted() || session->is_ending()) {
            continue;
        }
        if (const auto allowed = check_still_allowed(service.tokens, session->peer()); !allowed) {
            session->revoke(allowed.error());
            ++ended;
        }
    }
    return ended;
}

void stop_watches_kept_for_old_rights(Service& service) {
    std::set<access::SharedRights> in_use;
    for (const access::Token& token : service.tokens.list().all()) {
        in_use.insert(token.rights);
    }
    service.watches.stop_kept_except_for(in_use);
}

/// A misspelt name gives nothing, and no refusal may say why. A new world has nothing to compare.
void warn_of_undefined_components(Service& service) {
    std::set<std::string_view> defined;
    for (const Component* component : service.store.world().catalog().all()) {
        defined.insert({component->name, component->short_name});
    }
    std::set<std::string_view> undefined;
    for (const access::Token& token : service.tokens.list().all()) {
        for (const std::string& name : token.rights->read.names) {
            if (!defined.empty() && !defined.contains(name)) {
                undefined.insert(name);
            }
        }
    }
    if (!undefined.empty()) {
        service.log.write(
            log::Level::warn,
            fmt::format("the access file names components that the world does not have yet: {}",
                        name_list(std::vector(undefined.begin(), undefined.end()))));
    }
}

void warn_if_anyone_may_write(Service& service) {
    using std::filesystem::perms;
    std::error_code gone;
    const auto mode = std::filesystem::status(service.tokens.file(), gone).permissions();
    if (!gone && (mode & perms::others_write) != perms::none) {
        service.log.write(log::Level::warn,
                          fmt::format("any user can add a token to {}; `chmod o-w` prevents that",
                                      printable(service.tokens.file())));
    }
}

Result<void> read_again(Service& service) {
    try {
        return service.tokens.read(service.tokens.file());
    } catch (const std::bad_alloc&) {
        return Error{ErrorCode::limit_exceeded, "there is no memory to read the access file"};
    }
}

}  // namespace

void reload_access(Service& service) {
    if (const auto read = read_again(service); !read) {
        service.log.write(log::Level::error, read.error().message + "; keeping the old tokens");
        return;
    }
    const auto ended = end_sessions_that_lost_rights(service);
    stop_watches_kept_for_old_rights(service);
    service.log.write(
        log::Level::info,
        fmt::format("read the access file {}; tokens: {}, connections ended: {}",
                    printable(service.tokens.file()), service.tokens.list().all().size(), ended));
    warn_of_undefined_components(service);
    warn_if_anyone_may_write(service);
}

}  // namespace ecsd::net
