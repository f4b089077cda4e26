#include "net/access.hpp"

#include <optional>

#include "base/failure.hpp"
#include "commands/command_table.hpp"
#include "wire/token.hpp"

namespace ecsd::net {

Result<Rights> rights_for(const Tokens& tokens, std::string_view offered) {
    if (tokens.full.empty()) {
        return Rights::full;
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
    return is_full ? Rights::full : Rights::read_only;
}

Result<void> check_only_reads(const commands::Request& request) {
    std::optional<std::uint32_t> index;
    return request.for_each_command(index, [&](const wire::Command& command) -> Result<void> {
        if (commands::traits_of(command).right == commands::Right::read) {
            return {};
        }
        const std::string_view name = wire::EnumNameAction(command.action_type());
        return Error{ErrorCode::read_only,
                     fmt::format("this connection has the read-only token, which does not allow {}",
                                 name.empty() ? "unknown commands" : name),
                     index};
    });
}

}  // namespace ecsd::net
