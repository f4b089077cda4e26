#include "access/tokens/grant.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "types/type_checker.hpp"

namespace ecsd::access {
namespace {

/// Names go into log lines, the journal and command lines as they are.
Result<void> check_token_name(std::string_view name) {
    const auto is_letter = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
    const auto fits = [&](char c) {
        return is_letter(c) || std::string_view("-_.@").find(c) != std::string_view::npos;
    };
    if (name.empty() || name.size() > max_token_name_bytes || !is_letter(name.front()) ||
        !std::ranges::all_of(name, fits)) {
        return failure(ErrorCode::invalid_argument,
                       "{} cannot name a token; use up to {} ASCII letters, digits and - _ . @, "
                       "and start with a letter or digit",
                       in_quotes(name), max_token_name_bytes);
    }
    return {};
}

Result<bool> means_all(const Grant::Words& words) {
    const bool has_all = std::ranges::count(words, all_word) != 0;
    if (has_all && words.size() > 1) {
        return failure(ErrorCode::invalid_argument, "\"{}\" must stand alone", all_word);
    }
    return has_all;
}

bool lists(const ComponentNames& components, std::string_view name) {
    return components.all || std::ranges::count(components.names, name) != 0;
}

/// Something that `narrower` has and `wider` lacks.
std::optional<std::string_view> first_lacking(const ComponentNames& wider,
                                              const ComponentNames& narrower) {
    if (narrower.all && !wider.all) {
        return all_word;
    }
    for (const std::string& name : narrower.names) {
        if (!lists(wider, name)) {
            return name;
        }
    }
    return std::nullopt;
}

Result<void> add_components(const Grant::Words& words, ComponentNames& components) {
    if (words.size() > max_listed_components) {
        return failure(ErrorCode::invalid_argument, "it has {} components; the limit is {}",
                       words.size(), max_listed_components);
    }
    const auto all = means_all(words);
    ECSD_TRY(all);
    components.all = *all;
    for (const std::string_view word : words) {
        ECSD_TRY(check_identifier(word, Dots::allowed));
        if (!lists(components, word)) {
            components.names.emplace_back(word);
        }
    }
    return {};
}

Grant::Words words_of(RightSet may) {
    Grant::Words words;
    for (const Right right : every_right) {
        if (may.has(right)) {
            words.push_back(to_string(right));
        }
    }
    return words;
}

Grant::Words words_of(const ComponentNames& components) {
    return components.all ? Grant::Words{all_word}
                          : Grant::Words(components.names.begin(), components.names.end());
}

Result<void> add_rights(const Grant::Words& words, RightSet& may) {
    const auto all = means_all(words);
    ECSD_TRY(all);
    const auto known = words_of(RightSet::all());
    for (const std::string_view word : *all ? known : words) {
        const auto right = right_named(lower_case(word));
        if (!right) {
            return failure(ErrorCode::invalid_argument, "{} is not one of {}.{}", in_quotes(word),
                           name_list(known), suggestion(word, known));
        }
        may.add(*right);
    }
    return {};
}

}  // namespace

Result<Rights> rights_of(const Grant& grant, std::string_view prefix) {
    const auto in_list = [&](std::string_view list, const Result<void>& outcome) -> Result<void> {
        return outcome ? outcome
                       : failure(ErrorCode::invalid_argument, "{}{}: {}", prefix, list,
                                 outcome.error().message);
    };
    ECSD_TRY(check_token_name(grant.name));
    Rights rights{.token = std::string(grant.name)};
    ECSD_TRY(in_list("write", add_components(grant.write, rights.write)));
    ECSD_TRY(in_list("read", add_components(grant.read.value_or(grant.write), rights.read)));
    ECSD_TRY(in_list("may", add_rights(grant.may, rights.may)));
    if (const auto lacking = first_lacking(rights.read, rights.write)) {
        return failure(ErrorCode::invalid_argument,
                       "{0}write has {1} and {0}read does not, but a token reads all that it "
                       "writes; add it to {0}read, or leave {0}read out",
                       prefix, in_quotes(*lacking));
    }
    return rights;
}

Grant grant_of(const Rights& rights) {
    return {rights.token, words_of(rights.read), words_of(rights.write), words_of(rights.may)};
}

bool covers(const Rights& wider, const Rights& narrower) {
    return wider.may.covers(narrower.may) && !first_lacking(wider.read, narrower.read) &&
           !first_lacking(wider.write, narrower.write);
}

}  // namespace ecsd::access
