#pragma once

#include <optional>

namespace ecsd::cli {

/// What is known about a sheet before its rows are read.
struct SheetOptions {
    /// A point or a comma. The other of the two then groups digits.
    std::optional<char> decimal_mark{};
    /// Take cells and rows that look like a spreadsheet's damage, totals or notes for data.
    bool is_verbatim = false;
    /// No spreadsheet has saved the file, so its cells are sound even if its rows may not be.
    bool is_own_output = false;
};

}  // namespace ecsd::cli
