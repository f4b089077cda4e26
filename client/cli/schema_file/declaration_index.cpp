#include "declaration_index.hpp"

#include <algorithm>
#include <cctype>

namespace ecsd::cli {
namespace {

bool in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

/// The length of the comment, string, word or other single character that `text` starts with.
std::size_t token_size(std::string_view text) {
    if (text.starts_with("//")) {
        return text.find_first_of("\r\n");
    }
    if (text.starts_with("/*")) {
        return std::min(text.find("*/", 2), text.size()) + 2;
    }
    if (text.front() == '"' || text.front() == '\'') {
        std::size_t end = 1;
        while (end < text.size() && text[end] != text.front()) {
            end += text[end] == '\\' ? 2 : 1;
        }
        return end + 1;
    }
    return std::max<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin(), 1);
}

}  // namespace

FlatHashMap<std::string, DeclarationPlace> index_declarations(std::string_view schema) {
    FlatHashMap<std::string, DeclarationPlace> places;
    std::string name_space;
    std::string_view keyword;
    std::size_t line = 1;
    std::size_t depth = 0;
    while (!schema.empty()) {
        const auto token = schema.substr(0, token_size(schema));
        schema.remove_prefix(token.size());
        line += std::ranges::count(token, '\n');
        if (token == ";" || token == "{" || token == "}") {
            depth += token == "{" ? 1 : 0;
            depth -= token == "}" ? 1 : 0;
            keyword = {};
        } else if (depth > 0 || !in_word(token.front())) {
            continue;
        } else if (keyword.empty()) {
            keyword = token;
            if (keyword == "namespace") {
                name_space.clear();
            }
        } else if (keyword == "namespace") {
            name_space += token;
        } else if (keyword == "struct" || keyword == "table") {
            const auto name = name_space + (name_space.empty() ? "" : ".") + std::string(token);
            places.try_emplace(name, DeclarationPlace{places.size(), line});
            keyword = "attributes";
        }
    }
    return places;
}

}  // namespace ecsd::cli
