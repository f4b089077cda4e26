#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ecsd::test {

using CsvRows = std::vector<std::vector<std::string>>;

/// A reader that shares no code with ecsd. As in Excel, a quote counts only at the start of a cell.
inline CsvRows read_csv(std::string_view text, char separator = ',') {
    CsvRows rows;
    std::vector<std::string> row(1);
    bool is_start = true;
    bool is_quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        const bool was_start = is_start;
        is_start = !is_quoted && (c == separator || c == '\n' || c == '\r');
        if (is_start && c == separator) {
            row.emplace_back();
        } else if (is_start) {
            rows.push_back(row);
            row.assign(1, "");
        } else if (is_quoted && text.substr(at, 2) == R"("")") {
            row.back() += text[at++];
        } else if (c == '"' && (is_quoted || was_start)) {
            is_quoted = !is_quoted;
        } else {
            row.back() += c;
        }
    }
    return rows;
}

}  // namespace ecsd::test
