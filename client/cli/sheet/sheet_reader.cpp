#include "cli/sheet/sheet_reader.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/byte_order_mark.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "cli/import/file_kind.hpp"
#include "cli/sheet/cell_text.hpp"
#include "cli/sheet/csv_parser.hpp"
#include "cli/sheet/header_search.hpp"
#include "cli/sheet/headings.hpp"
#include "cli/sheet/row_reader.hpp"
#include "sheet/columns.hpp"

namespace ecsd::cli {
namespace {

constexpr std::size_t first_head_bytes = 64 * kibibyte;

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

SheetOutcome check_encoding(const Row& row) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (const auto text = row.cells[column].text; !is_ascii(text) && !is_utf8(text)) {
            return SheetFault{
                row.number, column,
                failure(ErrorCode::invalid_argument,
                        R"({} is not UTF-8. Save the sheet as "CSV UTF-8")", in_quotes(text))};
        }
    }
    return std::nullopt;
}

/// `ecsctl` leaves its first heading bare and quotes the next, which no spreadsheet does. So what
/// looks like damage in such a file is what the world held.
bool is_own_output(const Row& header) {
    const auto cells = header.cells;
    return cells.size() > 1 && cells[0].text == entity_column && !cells[0].is_quoted &&
           cells[1].text == name_column && cells[1].is_quoted;
}

/// Sorts a sheet's rows into titles, the header and entities.
class SheetReader {
public:
    SheetReader(const SheetOptions& options, PlanBuilder& builder)
        : options_(options), builder_(builder), headings_(builder.catalog()) {}

    Result<void> read(const JsonRecords::Source& source) {
        std::string head;
        const auto start = read_head(source, head);
        if (!start) {
            return at_place(builder_.file(), start.error());
        }
        CsvParser parser(header_.separator, [this](const Row& row) { return add(row); });
        if (header_.is_padded && !options_.is_verbatim) {
            parser.drop_padding();
        }
        ECSD_TRY(placed(parser.feed(*start)));
        while (!has_ended_) {
            const auto block = source();
            if (!block) {
                return at_place(builder_.file(), block.error());
            }
            has_ended_ = block->empty();
            ECSD_TRY(placed(parser.feed(*block)));
        }
        ECSD_TRY(placed(parser.finish()));
        return placed(rows_ ? rows_->finish() : std::nullopt);
    }

private:
    struct Title {
        std::uint64_t number;
        std::vector<std::string> cells;
    };

    /// Reads until the header is found, and gives the text from the first row on.
    Result<std::string_view> read_head(const JsonRecords::Source& source, std::string& head) {
        for (auto wanted = first_head_bytes;; wanted *= 4) {
            while (head.size() < wanted && !has_ended_) {
                const auto block = source();
                ECSD_TRY(block);
                has_ended_ = block->empty();
                head += *block;
            }
            ECSD_TRY(check_could_be_sheet(head));
            std::string_view rows = head;
            const auto separator = take_preamble(rows);
            const bool is_all = has_ended_ || head.size() >= max_sheet_head_bytes;
            if (const auto header = find_header(rows, is_all, separator, headings_)) {
                header_ = *header;
                return rows;
            }
        }
    }

    SheetOutcome add(const Row& row) {
        if (is_empty(row)) {
            return std::nullopt;
        }
        if (auto fault = check_encoding(row)) {
            return fault;
        }
        if (rows_) {
            return repeats_header(row) ? std::nullopt : rows_->add(row);
        }
        if (row.number >= header_.row) {
            return add_header(row);
        }
        Title& title = titles_.emplace_back(Title{row.number, {}});
        for (const Cell& cell : row.cells) {
            title.cells.emplace_back(cell.text);
        }
        return std::nullopt;
    }

    /// Spaces count only in quotes, and remarks never do.
    bool is_empty(const Row& row) const {
        for (std::size_t i = 0; i < row.cells.size(); ++i) {
            const Cell& cell = row.cells[i];
            const bool is_remark = i < columns_.size() && columns_[i].role == ColumnRole::remarks;
            if (!is_remark && !(cell.is_quoted ? cell.text : without_spaces(cell.text)).empty()) {
                return false;
            }
        }
        return true;
    }

    SheetOutcome add_header(const Row& row) {
        if (auto fault = headings_.plan(row, columns_)) {
            if (!header_.is_found && builder_.catalog().size() != 0) {
                fault->error.message = fmt::format(
                    "there is no such component or field, and none of the first {} rows is a "
                    "header such as name,Health.hp",
                    max_title_rows + 1);
            }
            return fault;
        }
        options_.is_own_output = is_own_output(row);
        for (const Title& title : titles_) {
            if (!options_.is_verbatim && reads_as_entity(title)) {
                return SheetFault{title.number, std::nullopt,
                                  failure(ErrorCode::invalid_argument,
                                          "it looks like an entity, but the header is row {}. Move "
                                          "it below that. If it is a title, pass --verbatim",
                                          row.number)};
            }
        }
        titles_ = {};
        rows_.emplace(columns_, header_.separator, options_, builder_);
        return std::nullopt;
    }

    /// As when a sheet has been sorted together with its header. Any words would do for a text, so
    /// texts alone count only if they fill the row.
    bool reads_as_entity(const Title& title) const {
        std::vector<Cell> cells;
        std::size_t texts = 0;
        std::size_t others = 0;
        for (const auto& text : title.cells) {
            if (cells.size() < columns_.size() && !without_spaces(text).empty()) {
                const ColumnRole role = columns_[cells.size()].role;
                texts += role == ColumnRole::name || role == ColumnRole::text ? 1U : 0U;
                others += role != ColumnRole::name && role != ColumnRole::text &&
                                  role != ColumnRole::remarks
                              ? 1U
                              : 0U;
            }
            cells.push_back({text});
        }
        if (texts + others < 2 || (others == 0 && texts < columns_.size())) {
            return false;
        }
        PlanBuilder trial({}, builder_.catalog(), {.entities = 1});
        return !RowReader(columns_, header_.separator, options_, trial).add({title.number, cells});
    }

    /// As when files have been joined. In a sheet of one column, such a row is as likely a value.
    bool repeats_header(const Row& row) const {
        std::size_t headings = 0;
        for (std::size_t i = 0; i < std::max(row.cells.size(), columns_.size()); ++i) {
            auto text = i < row.cells.size() ? row.cells[i].text : "";
            if (text.starts_with(byte_order_mark)) {
                text = trimmed(text.substr(byte_order_mark.size()), "\"");
            }
            const auto heading = i < columns_.size() ? std::string_view(columns_[i].heading) : "";
            if (!equal_ignoring_case(without_spaces(text), heading)) {
                return false;
            }
            headings += heading.empty() ? 0U : 1U;
        }
        return headings > 1;
    }

    Result<void> placed(const SheetOutcome& fault) const {
        if (!fault) {
            return {};
        }
        if (!fault->column) {
            return builder_.blame(fault->row, fault->error);
        }
        auto place = "column " + column_letters(*fault->column);
        if (*fault->column < columns_.size() && !columns_[*fault->column].heading.empty()) {
            const auto heading = in_quotes(columns_[*fault->column].heading);
            place += fmt::format(" ({})", heading.substr(1, heading.size() - 2));
        }
        return builder_.blame(fault->row, at_place(place, fault->error));
    }

    SheetOptions options_;
    PlanBuilder& builder_;
    Headings headings_;
    bool has_ended_ = false;
    HeaderPlace header_;
    std::vector<Title> titles_;
    std::vector<ColumnPlan> columns_;
    /// None until the header has been read.
    std::optional<RowReader> rows_;
};

}  // namespace

Result<void> read_sheet(const JsonRecords::Source& source, const SheetOptions& options,
                        PlanBuilder& builder) {
    return SheetReader(options, builder).read(source);
}

FileReader sheet_reader(const SheetOptions& options) {
    return [options](InputFile& input, PlanBuilder& builder, Progress& progress) {
        const auto source = [&] {
            progress.show("Reading", builder.count(), input.bytes_read(), input.size());
            return input.read();
        };
        return read_sheet(source, options, builder);
    };
}

}  // namespace ecsd::cli
