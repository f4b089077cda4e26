// The input is the text of an access file.

#include <algorithm>
#include <string>
#include <string_view>

#include <ecsd/invariant.hpp>

#include "access/tokens/access_text.hpp"
#include "access/tokens/grant.hpp"
#include "fuzz/mutation/mutation.hpp"

namespace ecsd::fuzz {
namespace {

bool run_access(std::string_view input) {
    const auto tokens = access::parse_tokens(input, "access");
    if (!tokens) {
        invariant(tokens.error().message.starts_with("access:"), "an error names its place");
        return false;
    }
    const auto printed = access::print_tokens(*tokens);
    invariant(printed.has_value(), "what was read can be written");
    const auto again = access::parse_tokens(*printed, "access");
    const auto is_same = [](const access::Token& one, const access::Token& other) {
        return one.digest == other.digest && *one.rights == *other.rights;
    };
    invariant(again && std::ranges::equal(tokens->all(), again->all(), is_same),
              "writing the file again changes no token");
    for (const access::Token& token : tokens->all()) {
        invariant(access::covers(*token.rights, {.read = token.rights->write}),
                  "a token reads what it writes");
        invariant(tokens->find(token.digest) == &token, "a digest finds its own token");
    }
    return true;
}

Inputs access_seeds() {
    const auto entry = [](const std::string& members, char digit) {
        return '{' + members + R"(,"sha256":")" + std::string(64, digit) + "\"}";
    };
    const auto map =
        entry(R"("name":"map","read":["Position","game.Health"],"may":["names"])", 'a');
    const auto ops = entry(R"("name":"ops@hq","read":"all","write":"all","may":"all")", '0');
    const auto mover = entry(R"("name":"mover","write":["Position"],"may":["spawn","log"])", 'F');
    return {map, ops + '\n' + mover + '\n', "\xEF\xBB\xBF[" + map + ",\r\n" + mover + ']'};
}

}  // namespace

Target access_target() {
    return {"access", access_seeds, mutate_text, run_access};
}

}  // namespace ecsd::fuzz
