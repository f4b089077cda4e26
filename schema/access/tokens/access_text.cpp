#include "access/tokens/access_text.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "access/tokens/grant.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "json/json_object.hpp"
#include "json/json_parser.hpp"
#include "json/value_writer.hpp"

// Someone may give the file of a token for the access file, or paste a token in the place of its
// digest. So errors repeat neither a record that is not an object, nor a digest.
namespace ecsd::access {
namespace {

constexpr std::array<std::string_view, 5> token_keys{"name", "read", "write", "may", "sha256"};

using Members = std::map<std::string_view, JsonValue>;

Result<Members> members_of(JsonValue record) {
    if (record.kind() != JsonKind::object) {
        return failure(ErrorCode::invalid_argument,
                       "expected a token's entry in braces, as `ecsctl token add` writes it");
    }
    Members members;
    for (const JsonValue member : record) {
        if (std::ranges::count(token_keys, member.key()) == 0) {
            return failure(ErrorCode::invalid_argument, "{} is not one of the keys {}.{}",
                           in_quotes(member.key()), name_list(token_keys),
                           suggestion(member.key(), token_keys));
        }
        if (!members.emplace(member.key(), member).second) {
            return failure(ErrorCode::invalid_argument, "{} is given twice", member.key());
        }
    }
    return members;
}

Result<std::string_view> text_at(const Members& members, std::string_view key) {
    const auto found = members.find(key);
    if (found == members.end() || found->second.kind() != JsonKind::string) {
        return failure(ErrorCode::invalid_argument, "a token needs \"{}\", which is text", key);
    }
    return found->second.text();
}

Result<Grant::Words> words_at(const Members& members, std::string_view key) {
    const auto found = members.find(key);
    if (found == members.end()) {
        return Grant::Words{};
    }
    const JsonValue list = found->second;
    if (list.kind() == JsonKind::string && list.text() == all_word) {
        return Grant::Words{all_word};
    }
    if (list.kind() != JsonKind::array) {
        return failure(ErrorCode::invalid_argument, "{}: expected \"{}\" or an array, and met {}",
                       key, all_word, list.summary());
    }
    Grant::Words words;
    for (const JsonValue word : list) {
        if (word.kind() != JsonKind::string) {
            return failure(ErrorCode::invalid_argument, "{}: expected a name, and met {}", key,
                           word.summary());
        }
        words.push_back(word.text());
    }
    return words;
}

Result<Rights> rights_at(const Members& members) {
    const auto name = text_at(members, "name");
    ECSD_TRY(name);
    const auto read = words_at(members, "read");
    ECSD_TRY(read);
    const auto write = words_at(members, "write");
    ECSD_TRY(write);
    const auto may = words_at(members, "may");
    ECSD_TRY(may);
    return rights_of(
        {*name, members.contains("read") ? std::optional(*read) : std::nullopt, *write, *may});
}

Result<Token> token_of(JsonValue record) {
    const auto members = members_of(record);
    ECSD_TRY(members);
    auto rights = rights_at(*members);
    ECSD_TRY(rights);
    const auto hex = text_at(*members, "sha256");
    ECSD_TRY(hex);
    const auto digest = parse_digest(*hex);
    if (!digest) {
        return failure(ErrorCode::invalid_argument,
                       "sha256: expected the token's hash, which is 64 hexadecimal digits");
    }
    return Token{*digest, std::make_shared<const Rights>(*std::move(rights))};
}

Result<void> check_size(std::size_t tokens, std::size_t bytes) {
    if (tokens > max_tokens || bytes > max_access_file_bytes) {
        return failure(ErrorCode::limit_exceeded, "an access file is limited to {} tokens and {}",
                       max_tokens, byte_size(max_access_file_bytes));
    }
    return {};
}

JsonObject object_of(const Rights& rights) {
    const Grant grant = grant_of(rights);
    JsonObject object;
    const auto add = [&](std::string_view key, const Grant::Words& words) {
        if (words == Grant::Words{all_word}) {
            object.text(key, all_word);
        } else {
            object.array(key, words, json_string);
        }
    };
    object.text("name", grant.name);
    add("read", grant.read.value_or(grant.write));
    add("write", grant.write);
    add("may", grant.may);
    return object;
}

}  // namespace

Result<TokenList> parse_tokens(std::string_view text, std::string_view place) {
    if (const auto fits = check_size(0, text.size()); !fits) {
        return at_place(place, fits.error());
    }
    TokenList tokens;
    JsonRecords records([&] { return std::exchange(text, {}); });
    const auto read = records.read([&](JsonValue record) -> Result<void> {
        auto token = token_of(record);
        ECSD_TRY(token);
        ECSD_TRY(tokens.add(*std::move(token)));
        return check_size(tokens.all().size(), 0);
    });
    if (!read) {
        return failure(ErrorCode::invalid_argument, "{}:{}: {}", place, records.line(),
                       read.error().message);
    }
    return tokens;
}

Result<std::string> print_tokens(const TokenList& tokens) {
    std::string text;
    for (const Token& token : tokens.all()) {
        text += object_of(*token.rights).text("sha256", to_hex(token.digest)).finish() + '\n';
    }
    ECSD_TRY(check_size(tokens.all().size(), text.size()));
    return text;
}

std::string rights_json(const Rights& rights) {
    return object_of(rights).finish();
}

}  // namespace ecsd::access
