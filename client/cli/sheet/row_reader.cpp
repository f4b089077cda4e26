#include "cli/sheet/row_reader.hpp"

#include <algorithm>

#include <ecsd/entity.hpp>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cli/import/sheet_damage.hpp"
#include "cli/sheet/cell_text.hpp"
#include "json/json_parser.hpp"
#include "json/number_text.hpp"
#include "sheet/text_guard.hpp"
#include "spelling/entity_name.hpp"
#include "types/attribute_table.hpp"
#include "types/field.hpp"

namespace ecsd::cli {
namespace {

Error lost_digits(std::string_view cell) {
    return failure(ErrorCode::invalid_argument,
                   "{} may have lost digits, as a spreadsheet shortens a long number. Format the "
                   "column as text, and enter it again. {}",
                   in_quotes(cell), verbatim_advice);
}

}  // namespace

RowReader::RowReader(std::span<const ColumnPlan> columns, char separator,
                     const SheetOptions& options, PlanBuilder& builder)
    : columns_(columns),
      builder_(builder),
      numbers_(options.decimal_mark, separator == ','),
      suspects_cells_(!options.is_verbatim && !options.is_own_output) {
    const auto found = std::ranges::find(columns, ColumnRole::entity_template, &ColumnPlan::role);
    if (found != columns.end()) {
        template_column_ = static_cast<std::size_t>(found - columns.begin());
    }
    if (!options.is_verbatim) {
        suspects_.emplace(columns);
    }
    if (suspects_cells_) {
        builder.suspect_damage();
    }
}

SheetOutcome RowReader::add(const Row& row) {
    static const ColumnPlan beyond_header;
    foreign_break_ = suspects_ && row.break_above != "\n" ? row.break_above : "";
    if (auto fault = suspects_ ? suspects_->start(row) : std::nullopt) {
        return fault;
    }
    if (const auto started = start_entity(row); !started) {
        const bool is_full = started.error().code == ErrorCode::limit_exceeded;
        return SheetFault{row.number, is_full ? std::nullopt : template_column_, started.error()};
    }
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        const auto cell = row.cells[column].text;
        if (cell.empty()) {
            continue;
        }
        place_ = {row.number, column};
        const auto read =
            read_cell(cell, column < columns_.size() ? columns_[column] : beyond_header);
        if (!read) {
            return SheetFault{row.number, column, read.error()};
        }
    }
    builder_.finish();
    return suspects_ ? suspects_->end(row) : std::nullopt;
}

SheetOutcome RowReader::finish() {
    if (suspects_) {
        builder_.suspect_titles(suspects_->possible_titles());
    }
    auto fault = numbers_.finish();
    return fault || !suspects_ ? fault : suspects_->finish();
}

Result<void> RowReader::start_entity(const Row& row) {
    const bool has_cell = template_column_ && *template_column_ < row.cells.size();
    const auto name = has_cell ? without_spaces(row.cells[*template_column_].text) : "";
    return builder_.start(row.number, name.empty() ? std::nullopt : std::optional(name));
}

Result<void> RowReader::read_cell(std::string_view cell, const ColumnPlan& plan) {
    const auto word = without_spaces(cell);
    const bool is_text = plan.role == ColumnRole::name || plan.role == ColumnRole::text;
    if (plan.role == ColumnRole::remarks || (word.empty() && !is_text) ||
        (plan.component != nullptr && builder_.omits(*plan.component))) {
        return {};
    }
    if (suspects_cells_ && is_error_value(word)) {
        return failure(ErrorCode::invalid_argument,
                       "{} is a spreadsheet's error value. Mend the cell{}{}", in_quotes(word),
                       is_text ? ". " : "", is_text ? verbatim_advice : "");
    }
    switch (plan.role) {
        case ColumnRole::handle:
            return read_entity_handle(word);
        case ColumnRole::name:
        case ColumnRole::text: {
            const auto text = read_text(cell);
            ECSD_TRY(text);
            return plan.role == ColumnRole::name ? builder_.give_name(*text)
                                                 : builder_.give_text(*plan.component, *text);
        }
        case ColumnRole::ttl:
            return read_ttl(word);
        case ColumnRole::tag: {
            const auto has = read_boolean_cell(word);
            ECSD_TRY(has);
            builder_.give_tag(*plan.component, *has);
            break;
        }
        case ColumnRole::json:
            return read_json_cell(word, plan);
        case ColumnRole::scalar:
            return read_scalar(cell, word, plan);
        case ColumnRole::unheaded:
            return failure(ErrorCode::invalid_argument,
                           "{} is in a column that has no heading. Give it one, or # to leave it "
                           "out, or put quotes around a cell that holds the separator",
                           in_quotes(word));
        case ColumnRole::entity_template:
        case ColumnRole::remarks:
            break;
    }
    return {};
}

Result<void> RowReader::read_entity_handle(std::string_view word) {
    const auto handle = word == "null" ? Entity{} : parse_entity(word);
    if (!handle) {
        return failure(ErrorCode::invalid_argument, "expected a handle such as 12v3, not {}",
                       in_quotes(word));
    }
    return builder_.give_handle(*handle);
}

Result<void> RowReader::read_ttl(std::string_view word) {
    if (word == "null") {
        return {};
    }
    const auto seconds = numbers_.respell(word, false, place_);
    ECSD_TRY(seconds);
    const auto ttl = word.find(':') != std::string_view::npos ? parse_clock_duration(word)
                                                              : parse_duration(*seconds);
    ECSD_TRY(ttl);
    builder_.give_ttl(*ttl);
    return {};
}

Result<void> RowReader::read_json_cell(std::string_view word, const ColumnPlan& plan) {
    if (!word.starts_with('{') && !word.starts_with('[')) {
        const bool is_array =
            plan.field.length != 0 || plan.component->kind == ComponentKind::collection;
        return failure(ErrorCode::invalid_argument, "expected JSON, as in {}, not {}",
                       is_array ? "[...]" : "{...}", in_quotes(word));
    }
    const auto tape = parse_json(word);
    ECSD_TRY(tape);
    return plan.field.name.empty() ? builder_.give(*plan.component, tape->root())
                                   : builder_.give(*plan.component, plan.field, tape->root());
}

Result<void> RowReader::read_scalar(std::string_view cell, std::string_view word,
                                    const ColumnPlan& plan) {
    const Field& field = plan.field;
    std::byte* bytes = builder_.give_field(*plan.component, field).data();
    if (field.type == FieldType::boolean) {
        const auto value = read_boolean_cell(word);
        ECSD_TRY(value);
        store(bytes, *value);
        return {};
    }
    if (field.type == FieldType::handle && word == "null") {
        store(bytes, Entity{});
        return {};
    }
    const bool is_name = field.type == FieldType::handle
                             ? !looks_like_handle(word)
                             : field.attributes.contains(hash_attribute) &&
                                   word.find_first_not_of("0123456789.,+-eE") != word.npos;
    if (is_name) {
        const auto name = read_text(cell);
        ECSD_TRY(name);
        return read_as_json_does(*name, field, bytes);
    }
    return is_number(field) ? read_number_cell(word, field, bytes)
                            : read_as_json_does(word, field, bytes);
}

Result<void> RowReader::read_number_cell(std::string_view word, const Field& field,
                                         std::byte* bytes) {
    const auto number = numbers_.respell(word, is_integer(field.type), place_);
    ECSD_TRY(number);
    if (suspects_cells_ && is_integer(field.type) && hides_digits(*number)) {
        return lost_digits(word);
    }
    const auto fault = read_number(field.type, *number, bytes);
    if (fault == NumberFault::none) {
        if (suspects_cells_) {
            suspects_->add_number(place_.column, *number, bytes);
        }
        return {};
    }
    // JSON's reader words the fault, or hashes the text.
    auto read = read_as_json_does(*number, field, bytes);
    if (read || fault != NumberFault::not_a_number) {
        return read;
    }
    return failure(read.error().code, "{}{}", read.error().message, number_advice(word));
}

Result<bool> RowReader::read_boolean_cell(std::string_view word) {
    static const Field boolean{.type = FieldType::boolean};
    if (const bool is_true = equal_ignoring_case(word, "true");
        is_true || equal_ignoring_case(word, "false")) {
        return is_true;
    }
    if (const auto value = foreign_boolean(word)) {
        numbers_.stop_presuming();
        return *value;
    }
    if (equal_ignoring_case(word, "yes") || equal_ignoring_case(word, "no")) {
        return equal_ignoring_case(word, "yes");
    }
    std::byte value{};
    ECSD_TRY(read_as_json_does(word, boolean, &value));
    return value != std::byte{};
}

Result<std::string_view> RowReader::read_text(std::string_view cell) {
    if (suspects_cells_ && is_shortened_number(cell)) {
        return lost_digits(cell);
    }
    if (!foreign_break_.empty() && cell.find(foreign_break_) != std::string_view::npos) {
        unified_.clear();
        for (std::size_t end = 0; (end = cell.find(foreign_break_)) != std::string_view::npos;) {
            unified_.append(cell.substr(0, end)) += '\n';
            cell.remove_prefix(end + (cell.substr(end).starts_with("\r\n") ? 2 : 1));
        }
        cell = unified_.append(cell);
    }
    return unguarded_text(cell, unguarded_);
}

Result<void> RowReader::read_as_json_does(std::string_view word, const Field& field,
                                          std::byte* bytes) {
    word_.clear();
    word_.add(JsonKind::string, word, 1);
    return builder_.values().read_scalar(word_.root(), field, bytes);
}

}  // namespace ecsd::cli
