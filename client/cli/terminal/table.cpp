#include "cli/terminal/table.hpp"

#include <algorithm>
#include <cstdlib>
#include <cwchar>
#include <numeric>

#include "base/text.hpp"

namespace ecsd::cli {
namespace {

constexpr std::size_t gap = 2;

std::size_t drawn_width(const std::string& text) {
    std::wstring wide(text.size(), L'\0');
    wide.resize(std::min(std::mbstowcs(wide.data(), text.c_str(), wide.size()), wide.size()));
    std::size_t width = 0;
    for (const wchar_t character : wide) {
        // A character that the C library does not know has width -1, and is drawn as one box.
        width += std::abs(::wcwidth(character));
    }
    return width;
}

}  // namespace

void Table::add(const std::vector<std::string>& cells) {
    widths_.resize(std::max(widths_.size(), cells.size()));
    auto& row = rows_.emplace_back();
    for (const auto& cell : cells) {
        const auto text = printable(cell);
        const auto width = drawn_width(text);
        widths_[row.size()] = std::max(widths_[row.size()], width);
        row.push_back({text, width});
    }
}

std::size_t Table::width() const {
    return std::accumulate(widths_.begin(), widths_.end(), gap * (widths_.size() - 1));
}

void Table::print_apart(Output& output) const {
    output.write(rows_.size() == 1 ? "" : "\n");
    print(output);
}

void Table::print(Output& output) const {
    if (rows_.size() == 1) {
        return;
    }
    for (const auto& row : rows_) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const auto padding = widths_[i] - row[i].width;
            const bool right = std::ranges::count(right_aligned_, i) != 0;
            line.append(right ? padding : 0, ' ');
            line += row[i].text;
            line.append(right ? gap : padding + gap, ' ');
        }
        line.erase(line.find_last_not_of(' ') + 1);
        output.line(line);
    }
}

}  // namespace ecsd::cli
