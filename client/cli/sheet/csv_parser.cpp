#include "cli/sheet/csv_parser.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include <csv.h>
#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/terminal/wording.hpp"
#include "sheet/columns.hpp"

namespace ecsd::cli {
namespace {

constexpr unsigned char lenient_options = CSV_REPALL_NL;
constexpr unsigned char strict_options = lenient_options | CSV_STRICT | CSV_STRICT_FINI;
/// What libcsv gives for the line break of a last row that has none.
constexpr int end_of_text = -1;

}  // namespace

std::string column_letters(std::size_t column) {
    constexpr std::size_t letters = 26;
    return (column < letters ? "" : column_letters(column / letters - 1)) +
           static_cast<char>('A' + column % letters);
}

CsvParser::CsvParser(char separator, Visitor visitor, std::size_t row_limit_bytes)
    : parser_(std::make_unique<csv_parser>()),
      visitor_(std::move(visitor)),
      row_limit_bytes_(row_limit_bytes) {
    ::csv_init(parser_.get(), strict_options);
    ::csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
    ::csv_set_space_func(parser_.get(), [](unsigned char) { return 0; });
}

CsvParser::~CsvParser() {
    ::csv_free(parser_.get());
}

void CsvParser::drop_padding() {
    ::csv_set_space_func(parser_.get(), [](unsigned char c) { return c == ' ' ? 1 : 0; });
}

SheetOutcome CsvParser::feed(std::string_view block) {
    // libcsv grows its buffer by a fixed step, which would make a large cell slow.
    ::csv_set_blk_size(parser_.get(), std::max(block.size(), ::csv_get_buffer_size(parser_.get())));
    while (!block.empty() && !fault_) {
        const auto plain = block.substr(0, block.find('"'));
        parse(plain);
        block.remove_prefix(plain.size());
        if (!block.empty()) {
            parse_quote();
            block.remove_prefix(1);
        }
    }
    if (text_.size() + parser_->entry_pos > row_limit_bytes_) {
        refuse(ErrorCode::limit_exceeded,
               fmt::format("the row is larger than the limit of {}", byte_size(row_limit_bytes_)));
    }
    return fault_;
}

SheetOutcome CsvParser::finish() {
    if (!fault_ && ::csv_fini(parser_.get(), on_cell, on_row, this) != 0) {
        refuse(ErrorCode::invalid_argument,
               "the cell opens a quote that is never closed. The file may have been cut short");
    }
    return fault_;
}

void CsvParser::parse(std::string_view text) {
    if (::csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this) ==
        text.size()) {
        return;
    }
    if (::csv_error(parser_.get()) != CSV_EPARSE) {
        throw std::bad_alloc();
    }
    refuse(ErrorCode::invalid_argument,
           R"(the cell goes on after its closing quote. Inside quotes, write each quote as "")");
}

/// A quote in the middle of a bare cell is text, as in `5" nail`. libcsv allows that only in a mode
/// that also misreads broken quoting, so the mode is on for this one byte.
void CsvParser::parse_quote() {
    const std::string_view so_far(reinterpret_cast<const char*>(parser_->entry_buf),
                                  parser_->entry_pos);
    const bool is_text = !is_quoted_ && !so_far.empty();
    if (is_text && so_far.find_last_not_of(' ') == std::string_view::npos) {
        refuse(ErrorCode::invalid_argument,
               "a space stands before the cell's opening quote. Take it out");
    }
    is_quoted_ = !is_text;
    ::csv_set_opts(parser_.get(), is_text ? lenient_options : strict_options);
    parse("\"");
    ::csv_set_opts(parser_.get(), strict_options);
}

void CsvParser::on_cell(void* text, std::size_t size, void* self) {
    static_cast<CsvParser*>(self)->end_cell({static_cast<const char*>(text), size});
}

void CsvParser::on_row(int terminator, void* self) {
    static_cast<CsvParser*>(self)->end_row(terminator);
}

void CsvParser::end_cell(std::string_view text) {
    if (ends_.size() == max_sheet_columns && !fault_) {
        refuse(ErrorCode::limit_exceeded,
               fmt::format("a sheet has at most {} columns", with_commas(max_sheet_columns)));
    }
    if (!fault_) {
        text_ += text;
        ends_.push_back({text_.size(), std::exchange(is_quoted_, false)});
    }
}

void CsvParser::end_row(int terminator) {
    if (fault_) {
        return;
    }
    if (terminator == '\n' && ends_.empty() && last_break_ == "\r") {
        last_break_ = "\r\n";
        return;
    }
    cells_.clear();
    std::size_t start = 0;
    for (const auto& [offset, is_quoted] : ends_) {
        cells_.push_back({std::string_view(text_).substr(start, offset - start), is_quoted});
        start = offset;
    }
    fault_ = visitor_({number_++, cells_, last_break_, terminator != end_of_text});
    last_break_ = terminator == '\r' ? "\r" : "\n";
    text_.clear();
    ends_.clear();
}

void CsvParser::refuse(ErrorCode code, std::string message) {
    if (!fault_) {
        fault_ = {number_, ends_.size(), {code, std::move(message)}};
    }
}

}  // namespace ecsd::cli
