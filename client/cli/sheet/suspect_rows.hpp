#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cli/sheet/csv_parser.hpp"
#include "cli/sheet/headings.hpp"

namespace ecsd::cli {

/// Finds rows that would read as entities, but are probably something else: totals, notes, titles,
/// and rows that were cut short or shifted. It also finds long ids that a spreadsheet has rounded.
class SuspectRows {
public:
    explicit SuspectRows(std::span<const ColumnPlan> columns);

    /// Before the cells of a row that is not empty are read.
    SheetOutcome start(const Row& row);
    /// `spelling` is as JSON has it, and `bytes` is its value.
    void add_number(std::size_t column, std::string_view spelling, const std::byte* bytes);
    SheetOutcome end(const Row& row);

    /// What only the whole sheet can show.
    SheetOutcome finish() const;
    /// The entities that have only a name or a text, unless they outnumber those with values.
    std::vector<std::uint32_t> possible_titles() const;

private:
    struct Tally {
        double sum = 0;
        /// The first long integer that looks rounded, and whether any other does not.
        SheetOutcome rounded;
        bool has_exact = false;
    };

    void note_if_bare(const Row& row);
    SheetOutcome check_width(const Row& row);
    void check_digits(std::size_t column, std::string_view spelling);

    std::span<const ColumnPlan> columns_;
    std::vector<Tally> tallies_;
    std::optional<std::size_t> name_column_;
    std::uint64_t row_ = 0;
    std::uint64_t rows_read_ = 0;
    bool are_all_full_ = true;
    bool are_all_named_ = true;
    /// The first of the notes that the sheet ends with so far.
    SheetOutcome note_;
    std::vector<std::uint32_t> bare_rows_;
    std::uint64_t rows_with_values_ = 0;

    // The row at hand.
    std::size_t filled_ = 0;
    std::size_t sums_ = 0;
};

}  // namespace ecsd::cli
