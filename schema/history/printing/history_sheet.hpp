#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/event.hpp>
#include <ecsd/result.hpp>
#include <ecsd/search.hpp>

#include "sheet/columns.hpp"
#include "sheet/csv_writer.hpp"
#include "sheet/row_spool.hpp"

namespace ecsd::events {

/// An entity's history as CSV: a row for each change or step, with the values that it left. Any
/// event may bring a new column, so nothing is written until the last has come.
class HistorySheet {
public:
    /// The columns that the search's component has today. It is asked only if no event had a value.
    using ExpectedColumns = std::function<std::vector<SheetColumn>()>;

    HistorySheet(const Search& search, CsvDestination destination, ExpectedColumns expected);
    HistorySheet(const HistorySheet&) = delete;
    HistorySheet& operator=(const HistorySheet&) = delete;

    Result<void> add(const Event& event);

    /// `write` returns false once it wants no more.
    Result<void> finish(const std::function<bool(std::string_view row)>& write) &&;

private:
    struct Column {
        std::string heading;
        bool is_tag = false;
    };

    /// Where the values of one description go.
    struct Placement {
        std::shared_ptr<const Component> component;
        std::vector<SheetColumn> parts;
        /// For each part, an index into `columns_`.
        std::vector<std::size_t> places;
    };

    using Cell = std::function<void()>;

    void write_header(CsvWriter& out) const;
    void write_moment(const Event& event, const Change& change);
    void write_origin(const Origin* origin, const Change& change);
    void place_values(Kind kind, const Change& change);
    void place_edit(Kind kind, const Change& change);
    void place(std::size_t column, Cell cell);

    const Placement& placement_of(const Value& value);
    std::size_t own_column(std::string_view heading);
    std::size_t column_for(const std::string& key, Column column);

    bool has_steps_;
    bool is_whole_entity_;
    CsvDestination destination_;
    ExpectedColumns expected_;

    /// Those after the fixed ones, in the order in which they were first met.
    std::vector<Column> columns_;
    std::map<std::string, std::size_t> column_by_key_;
    std::map<ComponentId, Placement> placements_;

    /// What writes each of those columns in the row at hand.
    std::vector<Cell> cells_;
    std::string row_;
    CsvWriter out_;
    RowSpool spool_;
};

}  // namespace ecsd::events
