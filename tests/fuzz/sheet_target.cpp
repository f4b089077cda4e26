// The input is a CSV file for `ecsctl import`.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "cli/sheet/sheet_reader.hpp"
#include "fuzz/mutation/mutation.hpp"
#include "fuzz/samples.hpp"
#include "sheet/columns.hpp"
#include "sheet/csv_writer.hpp"

namespace ecsd::fuzz {
namespace {

/// The plan's names and values end to end, or the error.
Result<std::string> read_in_blocks(std::string_view text, std::size_t block_bytes,
                                   const cli::SheetOptions& options = {}) {
    cli::PlanBuilder builder("sheet", sample_world().catalog,
                             {.frame_bytes = kibibyte, .entities = 100},
                             {.keeps_given = true, .is_sheet = true});
    const auto source = [&]() -> Result<std::string_view> {
        const auto block = text.substr(0, block_bytes);
        text.remove_prefix(block.size());
        return block;
    };
    ECSD_TRY(cli::read_sheet(source, options, builder));
    const auto plan = std::move(builder).take();
    auto content = fmt::format("{} ", plan.entities.size());
    for (const auto& name : plan.names) {
        content += name.text;
    }
    for (const auto& block : plan.blocks) {
        for (const auto& column : block.columns) {
            const auto bytes = as_text(column.data);
            invariant(column.component->kind != ComponentKind::text || is_utf8(bytes),
                      "every text is UTF-8");
            content += bytes;
        }
    }
    return content;
}

bool run_sheet(std::string_view input) {
    const auto whole = read_in_blocks(input, input.size());
    const auto in_pieces = read_in_blocks(input, 1 + input.size() % 7);
    invariant(
        whole.has_value() == in_pieces.has_value() &&
            (whole ? *whole == *in_pieces : whole.error().message == in_pieces.error().message),
        "it does not matter how the text arrives");
    if (!whole) {
        invariant(printable(whole.error().message) == whole.error().message,
                  "an error is safe on a terminal");
        return false;
    }
    // It also keeps line breaks and spaces.
    if (input.find_first_of("\r ") == std::string_view::npos) {
        const auto verbatim = read_in_blocks(input, input.size(), {.is_verbatim = true});
        invariant(verbatim && *verbatim == *whole, "--verbatim only lets more sheets in");
    }
    return true;
}

/// The header and the row of one component's value.
std::string sheet_of(ComponentValue value) {
    std::string sheet;
    CsvWriter writer(CsvDestination::pipe, [&](std::string_view row) { sheet += row; });
    const auto columns = sheet_columns(*value.component);
    for (const auto& column : columns) {
        writer.text(column.heading);
    }
    writer.end_row();
    for (const auto& column : columns) {
        if (column.field) {
            writer.scalar(*column.field, &value.bytes[column.field->offset]);
        } else {
            writer.whole(value);
        }
    }
    writer.end_row();
    return sheet;
}

Inputs sheet_seeds() {
    const auto& sample = sample_world();
    Inputs seeds{
        "\xEF\xBB\xBFsep=;\r\nTitle;;\r\n\r\nName;TTL;Health hp;;Enemy;# why\r\n"
        "\"a\r\nb\";0:05:00;1.234,0 €;;WAHR;x\r\n'=c;1,5;1.000\r\n",
        "entity\tname\ttemplate\tFriends\n1v1\ta\tScout\t[\"b\"]\n\tb\n",
        "name,Health.hp,Label\na,1,x\nb,\"$1,234,567\",#1\n\nc,1.2E+01,Total\n",
        "name,Wide.ends[1],Wide.mode\na,{\"x\":1},Read\n"};
    for (const auto& [entity, row] : sample.model.entities) {
        for (const auto& [id, bytes] : row.values) {
            if (entity.slot == 0) {
                seeds.push_back(
                    sheet_of({&sample.catalog[ComponentId{id}], std::as_bytes(std::span{bytes})}));
            }
        }
    }
    return seeds;
}

}  // namespace

Target sheet_target() {
    return {"sheet", sheet_seeds, mutate_text, run_sheet};
}

}  // namespace ecsd::fuzz
