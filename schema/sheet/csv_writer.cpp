#include "sheet/csv_writer.hpp"

#include <utility>

#include <csv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/byte_order_mark.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "sheet/text_guard.hpp"

namespace ecsd {
namespace {

/// `[1,2]` for `{"items":[1,2]}`. An object that has a capacity too stays whole.
std::string_view bare_collection(std::string_view json) {
    const auto start = json.find('[');
    return json.ends_with("]}") ? json.substr(start, json.size() - start - 1) : json;
}

}  // namespace

CsvDestination csv_destination_of(int descriptor) {
    if (::isatty(descriptor) != 0) {
        return CsvDestination::terminal;
    }
    struct stat status{};
    const bool is_new_file =
        ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
    return is_new_file ? CsvDestination::file : CsvDestination::pipe;
}

CsvWriter::CsvWriter(CsvDestination destination, Write write)
    : destination_(destination),
      write_(std::move(write)),
      row_(destination == CsvDestination::file ? byte_order_mark : "") {}

void CsvWriter::text(std::string_view text) {
    const auto cell = guarded_text(text);
    quoted(destination_ == CsvDestination::terminal ? printable(cell) : cell);
}

void CsvWriter::text_if_any(std::string_view text) {
    if (text.empty()) {
        empty();
    } else {
        this->text(text);
    }
}

void CsvWriter::bare(std::string_view word) {
    row_ += cells_++ == 0 ? "" : ",";
    row_ += word;
}

void CsvWriter::scalar(const Field& field, const std::byte* bytes, const HandleFilter& keep) {
    json_.clear();
    write_json(json_, field, bytes, keep);
    bare(trimmed(json_, "\""));
}

void CsvWriter::whole(ComponentValue value, const HandleFilter& keep) {
    const auto kind = value.component->kind;
    if (kind == ComponentKind::tag) {
        bare("true");
    } else if (kind == ComponentKind::text) {
        text(as_text(value.bytes));
    } else {
        json_.clear();
        write_json(json_, value, keep);
        quoted(guarded_json(kind == ComponentKind::collection ? bare_collection(json_) : json_));
    }
}

void CsvWriter::end_row() {
    // Readers pass over a blank line.
    row_ += row_.empty() ? "\"\"\n" : "\n";
    write_(row_);
    row_.clear();
    cells_ = 0;
}

void CsvWriter::quoted(std::string_view cell) {
    empty();
    const auto start = row_.size();
    const auto room = 2 * cell.size() + 2;
    row_.resize(start + room);
    row_.resize(start + ::csv_write(&row_[start], room, cell.data(), cell.size()));
}

}  // namespace ecsd
