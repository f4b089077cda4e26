#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "access/tokens/access_file.hpp"
#include "access/tokens/access_text.hpp"
#include "access/tokens/grant.hpp"
#include "access/tokens/secret.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/terminal/table.hpp"

namespace ecsd::cli {
namespace {

using access::Grant;

Grant::Words words_in(const std::vector<std::string>& lists) {
    Grant::Words words;
    for (const std::string& list : lists) {
        const auto more = split(list, ", \t\r\n");
        words.insert(words.end(), more.begin(), more.end());
    }
    return words;
}

Result<void> add_token(const Arguments& arguments, Output& output) {
    const std::string& name = arguments.operands[2];
    Grant grant{.name = name, .write = words_in(arguments.writes), .may = words_in(arguments.may)};
    if (!arguments.reads.empty()) {
        grant.read = words_in(arguments.reads);
    }
    auto rights = access::rights_of(grant, "--");
    ECSD_TRY(rights);
    const std::string token = access::make_token();
    const access::Token entry{access::digest_of(token),
                              std::make_shared<const access::Rights>(*std::move(rights))};
    ECSD_TRY(access::change_access_file(arguments.operands[1], access::IfMissing::create,
                                        [&](auto& tokens) { return tokens.add(entry); }));
    output.line(token);
    if (const auto printed = output.finish(); !printed) {
        return failure(printed.error().code,
                       "{}. The token is in the file, but lost: remove {}, and add it again",
                       printed.error().message, in_quotes(name));
    }
    return {};
}

Result<void> list_tokens(const Arguments& arguments, Output& output) {
    const auto tokens = access::read_access_file(arguments.operands[1]);
    ECSD_TRY(tokens);
    const auto cell = [](const Grant::Words& words) {
        return words.empty() ? "-" : fmt::format("{}", fmt::join(words, ","));
    };
    Table table({"NAME", "READ", "WRITE", "MAY"});
    for (const access::Token& token : tokens->all()) {
        if (output.wants_json()) {
            output.line(access::rights_json(*token.rights));
        } else {
            const Grant grant = access::grant_of(*token.rights);
            table.add({token.name(), cell(grant.read.value_or(grant.write)), cell(grant.write),
                       cell(grant.may)});
        }
    }
    table.print(output);
    return {};
}

Result<void> remove_token(const Arguments& arguments, Output& /*output*/) {
    return access::change_access_file(
        arguments.operands[1], access::IfMissing::fail,
        [&](auto& tokens) { return tokens.remove(arguments.operands[2]); });
}

struct TokenAction {
    std::string_view name;
    std::string_view operands;
    Result<void> (*run)(const Arguments&, Output&);
};

}  // namespace

Result<void> run_token(const Arguments& arguments, Output& output) {
    const std::vector<TokenAction> actions{{"add", "FILE NAME", add_token},
                                           {"list", "FILE", list_tokens},
                                           {"remove", "FILE NAME", remove_token}};
    const std::string& word = arguments.operands.front();
    const auto index = match_name(actions, word);
    if (!index) {
        return failure(ErrorCode::invalid_argument, "token takes add, list or remove, not {}.{}",
                       in_quotes(word), suggestion(word, names_of(actions)));
    }
    const TokenAction& action = actions[*index];
    if (arguments.operands.size() != 1 + split(action.operands, " ").size()) {
        return failure(ErrorCode::invalid_argument, "usage: ecsctl token {} {}", action.name,
                       action.operands);
    }
    if (action.run != add_token &&
        !(arguments.reads.empty() && arguments.writes.empty() && arguments.may.empty())) {
        return failure(ErrorCode::invalid_argument,
                       "--read, --write and --may go only with `ecsctl token add`");
    }
    return action.run(arguments, output);
}

}  // namespace ecsd::cli
