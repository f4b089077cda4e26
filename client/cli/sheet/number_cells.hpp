#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "cli/sheet/csv_parser.hpp"

namespace ecsd::cli {

struct CellPlace {
    std::uint64_t row;
    std::size_t column;
};

/// Spells one sheet's numbers as JSON does, and learns its decimal mark from them.
///
/// A cell such as `1,234` may come before the cell that shows what its comma means. So that no row
/// has to wait, it is read in the way that suits its field, and `finish` checks that the sheet has
/// borne that out.
class NumberCells {
public:
    /// `presumes_point` is for a sheet that has a decimal point unless it shows otherwise, or a
    /// column of it looks grouped.
    NumberCells(std::optional<char> given_mark, bool presumes_point);

    /// Without a currency sign or groups, and with a decimal point. What is no number comes back as
    /// it is. The result lasts until the next call.
    Result<std::string_view> respell(std::string_view cell, bool is_integer, CellPlace place);

    /// The sheet has shown that it was saved in another language.
    void stop_presuming() { presumes_point_ = false; }

    /// The first cell that is still ambiguous.
    SheetOutcome finish() const;

private:
    /// A cell that was read before it could be known to be right.
    struct Guess {
        std::string cell;
        CellPlace place;
        char decimal_mark;
        /// Whether its mark was taken to group digits.
        bool is_grouped;
    };

    /// Whether a column of floats, whose marks all stand before three digits, groups thousands.
    struct Grouping {
        /// Its first cell with such a mark.
        std::optional<Guess> first;
        /// It has `1.500`, `1.525 €` or `80`, which a column of fractions seldom has beside those.
        bool is_likely = false;
        /// It has `1525`.
        bool is_ruled_out = false;
    };

    Grouping& grouping_of(std::size_t column);
    void weigh_whole_number(std::string_view digits, std::size_t column);
    void weigh_marked_number(std::string_view cell, char mark, CellPlace place);
    Result<void> learn(char mark, bool is_grouped, std::string_view cell, CellPlace place);
    char choose_mark(char written, bool is_integer, std::string_view cell, CellPlace place);

    std::optional<char> mark_;
    /// Where the mark was seen, unless the user gave it.
    std::optional<CellPlace> seen_at_;
    /// Whether the other mark is known to group digits.
    bool groups_digits_;
    bool presumes_point_;
    /// The first of each kind.
    std::array<std::optional<Guess>, 4> guesses_;
    /// By column, while the point is only presumed.
    std::vector<Grouping> groupings_;
    std::string text_;
};

/// For a number as `respell` gives it: whether its exponent stands for digits that may have been
/// lost, as in `1.23457E+17`.
bool hides_digits(std::string_view number);

/// A sentence about a cell that is no number, which may be empty.
std::string_view number_advice(std::string_view cell);

}  // namespace ecsd::cli
