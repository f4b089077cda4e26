#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <ecsd/component.hpp>

#include "json/value_writer.hpp"
#include "values/component_value.hpp"

namespace ecsd {

enum class CsvDestination : std::uint8_t {
    pipe,
    /// It starts with a byte order mark, without which Excel does not read UTF-8.
    file,
    /// Control characters are shown as escapes, so this alone does not read back.
    terminal,
};

/// What a file descriptor is. A file that has something in it already counts as a pipe.
CsvDestination csv_destination_of(int descriptor);

/// Writes rows, cell by cell.
class CsvWriter {
public:
    /// Takes each row, with its line break.
    using Write = std::function<void(std::string_view row)>;

    CsvWriter(CsvDestination destination, Write write);

    /// Guarded and in quotes. Headings are written with this too.
    void text(std::string_view text);
    /// The same, but an empty one leaves the cell empty.
    void text_if_any(std::string_view text);
    /// For the program's own words and numbers, which need neither.
    void bare(std::string_view word);
    void empty() { bare({}); }
    /// For a component that the entity lacks.
    void absent(bool is_tag) { bare(is_tag ? "false" : ""); }

    /// A number, bool, enum or handle. `bytes` is the start of the field itself.
    void scalar(const Field& field, const std::byte* bytes, const HandleFilter& keep = {});
    /// A component that is not a struct.
    void whole(ComponentValue value, const HandleFilter& keep = {});

    void end_row();

private:
    void quoted(std::string_view cell);

    CsvDestination destination_;
    Write write_;
    std::string row_;
    std::size_t cells_ = 0;
    std::string json_;
};

}  // namespace ecsd
