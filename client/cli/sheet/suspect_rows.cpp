#include "cli/sheet/suspect_rows.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/import/sheet_damage.hpp"
#include "cli/sheet/cell_text.hpp"
#include "types/attribute_table.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

/// With fewer digits before its zeros, a long number is more likely round than rounded, as a time
/// in nanoseconds often is. A key is seldom round.
constexpr std::size_t least_rounded_digits = spreadsheet_digits - 1;
constexpr std::size_t least_rounded_key_digits = 5;
/// A spreadsheet sums doubles, and the fields may be floats.
constexpr double sum_tolerance = 1e-6;

SheetFault suspicion(std::uint64_t row, std::optional<std::size_t> column, std::string_view cause) {
    return {row, column, failure(ErrorCode::invalid_argument, "{}. {}", cause, verbatim_advice)};
}

bool is_filled(const Cell& cell) {
    return !cell.text.empty();
}

/// What an unticked box or a formula shows in a row that is not in use.
bool is_idle(const Cell& cell) {
    return cell.text.empty() || cell.text == "0" || equal_ignoring_case(cell.text, "false") ||
           foreign_boolean(cell.text) == std::optional(false);
}

}  // namespace

SuspectRows::SuspectRows(std::span<const ColumnPlan> columns)
    : columns_(columns), tallies_(columns.size()) {
    const auto name = std::ranges::find(columns, ColumnRole::name, &ColumnPlan::role);
    if (name != columns.end()) {
        name_column_ = static_cast<std::size_t>(name - columns.begin());
    }
}

SheetOutcome SuspectRows::start(const Row& row) {
    const bool follows_gap = rows_read_ != 0 && row.number != row_ + 1;
    row_ = row.number;
    sums_ = 0;
    filled_ = static_cast<std::size_t>(std::ranges::count_if(row.cells, is_filled));
    const auto first = std::ranges::find_if(row.cells, is_filled);
    const auto column = static_cast<std::size_t>(first - row.cells.begin());
    const auto label = first->text;
    if (rows_read_ != 0 && is_total_label(label)) {
        return suspicion(row_, column,
                         fmt::format("{} looks like a row of totals. Delete it", in_quotes(label)));
    }
    if (filled_ != 1 || columns_.size() == 1) {
        note_.reset();
        return check_width(row);
    }
    const auto note = [&] {
        return suspicion(row_, column,
                         fmt::format("{} looks like a note. Delete the row", in_quotes(label)));
    };
    if (label.starts_with("# ") || (label.size() > 2 && trimmed(label, "`-=_*").empty())) {
        return note();
    }
    if (!note_ && label.find(follows_gap ? " " : ": ") != std::string_view::npos &&
        rows_read_ != 0 && column == 0) {
        note_ = note();
    }
    return check_width(row);
}

// A sheet of names and tags has many a row with no tick, so tags count for neither side.
void SuspectRows::note_if_bare(const Row& row) {
    std::size_t words = 0;
    std::size_t tags = 0;
    for (std::size_t i = 0; i < std::min(row.cells.size(), columns_.size()); ++i) {
        const ColumnRole role = columns_[i].role;
        if (role == ColumnRole::remarks || without_spaces(row.cells[i].text).empty()) {
            continue;
        }
        if (role == ColumnRole::tag) {
            ++tags;
        } else if ((role != ColumnRole::name && role != ColumnRole::text) || ++words > 1) {
            ++rows_with_values_;
            return;
        }
    }
    if (words == 1 && tags == 0) {
        bare_rows_.push_back(static_cast<std::uint32_t>(rows_read_));
    }
}

std::vector<std::uint32_t> SuspectRows::possible_titles() const {
    return bare_rows_.size() <= rows_with_values_ ? bare_rows_ : std::vector<std::uint32_t>{};
}

SheetOutcome SuspectRows::check_width(const Row& row) {
    const bool is_full = row.cells.size() == columns_.size();
    if (std::exchange(are_all_full_, are_all_full_ && is_full) && !is_full && rows_read_ != 0) {
        if (row.cells.size() > columns_.size()) {
            return suspicion(row_, std::nullopt,
                             fmt::format("it has {} cells, and those above have {}. Put quotes "
                                         "around a cell that holds the separator",
                                         row.cells.size(), columns_.size()));
        }
        if (!row.is_ended) {
            return suspicion(
                row_, std::nullopt,
                "the file ends in the middle of this row, and may have been cut short");
        }
    }
    return std::nullopt;
}

void SuspectRows::add_number(std::size_t column, std::string_view spelling,
                             const std::byte* bytes) {
    const FieldType type = columns_[column].field.type;
    if (spelling.size() > spreadsheet_digits && is_integer(type)) {
        check_digits(column, spelling);
    }
    if (name_column_ && are_all_named_) {
        double& sum = tallies_[column].sum;
        const auto number = static_cast<double>(load_exact(type, bytes));
        sums_ += sum != 0 && std::abs(number - sum) <= sum_tolerance * std::abs(sum) ? 1U : 0U;
        sum += number;
    }
}

void SuspectRows::check_digits(std::size_t column, std::string_view spelling) {
    const auto digits = spelling.substr(0, spelling.find('.'));
    const auto first = digits.find_first_not_of("-0");
    if (first == std::string_view::npos || digits.size() - first <= spreadsheet_digits) {
        return;
    }
    Tally& tally = tallies_[column];
    const auto kept = digits.find_last_not_of('0') + 1 - first;
    const bool is_key = columns_[column].field.attributes.contains(unique_attribute);
    if (kept > spreadsheet_digits) {
        tally.has_exact = true;
    } else if (!tally.rounded &&
               kept >= (is_key ? least_rounded_key_digits : least_rounded_digits)) {
        tally.rounded = suspicion(
            row_, column,
            fmt::format("{} looks rounded: a spreadsheet keeps only {} digits, and no number in "
                        "this column has more. Format the column as text, and enter it again",
                        digits, spreadsheet_digits));
    }
}

SheetOutcome SuspectRows::end(const Row& row) {
    const bool is_named =
        name_column_ && *name_column_ < row.cells.size() && is_filled(row.cells[*name_column_]);
    const bool stands_out = std::exchange(are_all_named_, are_all_named_ && is_named) && !is_named;
    note_if_bare(row);
    ++rows_read_;
    if (stands_out && rows_read_ > 1 && std::ranges::all_of(row.cells, is_idle)) {
        return suspicion(row_, std::nullopt,
                         "it has no name, and only FALSE or 0, as unused rows with checkboxes or "
                         "formulas do. Clear those rows");
    }
    if (stands_out && rows_read_ > 2 && sums_ == filled_) {
        return suspicion(row_, std::nullopt,
                         "it has no name, and holds the totals of the rows above. Delete it");
    }
    return std::nullopt;
}

SheetOutcome SuspectRows::finish() const {
    for (const Tally& tally : tallies_) {
        if (tally.rounded && !tally.has_exact) {
            return tally.rounded;
        }
    }
    return note_;
}

}  // namespace ecsd::cli
