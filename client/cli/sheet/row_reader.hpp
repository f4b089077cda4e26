#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <ecsd/result.hpp>

#include "cli/import/plan_builder.hpp"
#include "cli/sheet/csv_parser.hpp"
#include "cli/sheet/headings.hpp"
#include "cli/sheet/number_cells.hpp"
#include "cli/sheet/sheet_options.hpp"
#include "cli/sheet/suspect_rows.hpp"
#include "json/json_tape.hpp"

namespace ecsd::cli {

/// Gives each row below the header to the builder, as an entity.
class RowReader {
public:
    RowReader(std::span<const ColumnPlan> columns, char separator, const SheetOptions& options,
              PlanBuilder& builder);

    /// The row must not be empty.
    SheetOutcome add(const Row& row);
    /// What only the whole sheet can show.
    SheetOutcome finish();

private:
    Result<void> start_entity(const Row& row);
    Result<void> read_cell(std::string_view cell, const ColumnPlan& plan);
    Result<void> read_entity_handle(std::string_view word);
    Result<void> read_ttl(std::string_view word);
    Result<void> read_json_cell(std::string_view word, const ColumnPlan& plan);
    Result<void> read_scalar(std::string_view cell, std::string_view word, const ColumnPlan& plan);
    Result<void> read_number_cell(std::string_view word, const Field& field, std::byte* bytes);
    Result<bool> read_boolean_cell(std::string_view word);
    /// A text or a name. The result lasts until the next call.
    Result<std::string_view> read_text(std::string_view cell);
    Result<void> read_as_json_does(std::string_view word, const Field& field, std::byte* bytes);

    std::span<const ColumnPlan> columns_;
    PlanBuilder& builder_;
    std::optional<std::size_t> template_column_;
    NumberCells numbers_;
    /// None if the sheet is taken verbatim.
    std::optional<SuspectRows> suspects_;
    bool suspects_cells_;
    CellPlace place_{};
    /// How this file spells a line break in a cell, unless that is LF.
    std::string_view foreign_break_;
    JsonTape word_;
    std::string unguarded_;
    std::string unified_;
};

}  // namespace ecsd::cli
