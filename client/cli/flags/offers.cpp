#include "cli/flags/offers.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace ecsd::cli {
namespace {

bool starts_in_any_case(std::string_view text, std::string_view start) {
    return equal_ignoring_case(text.substr(0, start.size()), start);
}

/// zsh expands a word that starts with `=`.
bool needs_no_quotes(std::string_view word) {
    const auto body = word.substr(0, word.size() - (word.ends_with('=') ? 1 : 0));
    return !body.empty() && printable(word) == word &&
           std::ranges::all_of(body, [](char c) { return is_name_byte(c) || c == '-'; });
}

}  // namespace

bool is_name_byte(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte >= 0x80 || std::isalnum(byte) != 0 || c == '_' || c == '.';
}

bool Offers::is_within(std::string_view text) const {
    return starts_in_any_case(stem_, text);
}

void Offers::add(std::string_view word, Ending ending, std::string_view help) {
    auto& list = word.starts_with(stem_) ? exact_ : other_case_;
    if (starts_in_any_case(word, stem_) && list.size() < max_offers && needs_no_quotes(word)) {
        list.push_back(fmt::format("{}\t{}\t{}\n", word,
                                   ending == Ending::closed ? "closed" : "open", printable(help)));
    }
}

std::string Offers::lines() const {
    return fmt::format("{}\n{}", printable(stem_),
                       fmt::join(exact_.empty() ? other_case_ : exact_, ""));
}

}  // namespace ecsd::cli
