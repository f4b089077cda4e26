#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include "cli/terminal/output.hpp"

namespace ecsd::cli {

/// Rows of text in aligned columns. Cells are made printable, and measured as a terminal draws
/// them, which needs a UTF-8 `LC_CTYPE`.
class Table {
public:
    explicit Table(const std::vector<std::string>& headings) { add(headings); }

    /// For columns of numbers.
    void align_right(std::initializer_list<std::size_t> columns) { right_aligned_ = columns; }

    void add(const std::vector<std::string>& cells);

    std::size_t width() const;

    /// Prints nothing if there are only headings.
    void print(Output& output) const;
    /// The same, with an empty line before it.
    void print_apart(Output& output) const;

private:
    struct Cell {
        std::string text;
        std::size_t width;
    };

    std::vector<std::vector<Cell>> rows_;
    std::vector<std::size_t> widths_;
    std::vector<std::size_t> right_aligned_;
};

}  // namespace ecsd::cli
