#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "json/json_parser.hpp"

struct csv_parser;

namespace ecsd::cli {

/// One row is one entity, and may be as large as that is in JSON.
inline constexpr std::size_t max_sheet_row_bytes = max_json_record_bytes;

struct Cell {
    std::string_view text;
    bool is_quoted = false;
};

struct Row {
    /// From 1, as a spreadsheet shows it: empty rows count, and line breaks in cells do not.
    std::uint64_t number = 0;
    std::span<const Cell> cells{};
    /// What ended the row above: CR, LF or both.
    std::string_view break_above{};
    /// False where the file ends with no line break.
    bool is_ended = true;
};

/// What is wrong with a sheet, and where.
struct SheetFault {
    std::uint64_t row;
    /// From 0. None if it is the row as a whole.
    std::optional<std::size_t> column;
    Error error;
};

/// Nothing if all is well.
using SheetOutcome = std::optional<SheetFault>;

/// `A` for 0, and `AA` for 26.
std::string column_letters(std::size_t column);

/// Cuts text that arrives in blocks into rows, with libcsv.
class CsvParser {
public:
    /// The row lasts until the call returns.
    using Visitor = std::function<SheetOutcome(const Row&)>;

    CsvParser(char separator, Visitor visitor, std::size_t row_limit_bytes = max_sheet_row_bytes);
    CsvParser(const CsvParser&) = delete;
    CsvParser& operator=(const CsvParser&) = delete;
    ~CsvParser();

    /// For a file that is typed as `a, b`: spaces around a bare cell are no part of it.
    void drop_padding();

    /// The first fault, whether of the text or the visitor, ends the parsing.
    SheetOutcome feed(std::string_view block);
    SheetOutcome finish();

private:
    struct CellEnd {
        std::size_t offset;
        bool is_quoted;
    };

    static void on_cell(void* text, std::size_t size, void* self);
    static void on_row(int terminator, void* self);

    void parse(std::string_view text);
    void parse_quote();
    void end_cell(std::string_view text);
    void end_row(int terminator);
    void refuse(ErrorCode code, std::string message);

    std::unique_ptr<csv_parser> parser_;
    Visitor visitor_;
    std::size_t row_limit_bytes_;
    SheetOutcome fault_;
    std::uint64_t number_ = 1;
    std::string_view last_break_;
    bool is_quoted_ = false;
    /// The row's cells so far, end to end.
    std::string text_;
    std::vector<CellEnd> ends_;
    std::vector<Cell> cells_;
};

}  // namespace ecsd::cli
