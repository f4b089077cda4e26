#include "cpp/requests/assignment_outline.hpp"

#include <cstddef>

#include "base/text.hpp"
#include "types/parameters.hpp"

namespace ecsd::detail {
namespace {

/// A text in quotes, a word with any `$` before it, an arrow, or else one character.
std::string_view first_token(std::string_view text) {
    const char first = text.front();
    std::size_t end = 1;
    if (first == '"' || first == '\'') {
        while (end < text.size() && text[end] != first) {
            end += text[end] == '\\' ? 2 : 1;
        }
        ++end;
    } else if (first == '$' || is_name_character(first)) {
        while (end < text.size() && is_name_character(text[end])) {
            ++end;
        }
    } else if (text.starts_with("->")) {
        ++end;
    }
    return text.substr(0, end);
}

}  // namespace

AssignmentOutline outline_of(std::string_view assignments) {
    AssignmentOutline outline;
    bool follows_in = false;
    bool follows_search = false;
    std::size_t depth_in_list = 0;
    while (!assignments.empty()) {
        const std::string_view token = first_token(assignments);
        assignments.remove_prefix(token.size());
        if (token.front() <= ' ') {
            continue;
        }
        const bool is_searched = follows_in || depth_in_list > 0;
        if (token.front() == '$') {
            (is_searched ? outline.searched : outline.values).insert(token.substr(1));
        } else if (token == "(" && is_searched) {
            ++depth_in_list;
        } else if (token == ")" && depth_in_list > 0) {
            --depth_in_list;
        } else if (token == "->" || (token == "(" && follows_search)) {
            outline.reads_others = true;
        }
        follows_in = equal_ignoring_case(token, "in");
        follows_search =
            equal_ignoring_case(token, "nearest") || equal_ignoring_case(token, "under");
    }
    return outline;
}

}  // namespace ecsd::detail
