#include "cli/output/group_output.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/output/stale_references.hpp"
#include "cli/output/value_cell.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/wording.hpp"
#include "json/json_object.hpp"
#include "json/value_writer.hpp"
#include "sheet/csv_writer.hpp"

namespace ecsd::cli {
namespace {

Field field_of(const GroupColumn& column) {
    return {.type = column.type, .enumeration = column.enumeration};
}

const std::byte* value_of(const GroupColumn& column, std::size_t group) {
    return reinterpret_cast<const std::byte*>(column.data.data()) + group * field_of(column).size();
}

std::string group_json(const GroupColumn& column, std::size_t group) {
    if (!column.has(group)) {
        return "null";
    }
    if (column.is_text) {
        return json_string(column.at<std::string_view>(group));
    }
    return json_text(field_of(column), value_of(column, group));
}

void print_group_table(Client& client, const Groups& groups, Output& output) {
    const auto stale = find_stale_references(client, [&](const HandleFilter& visit) {
        for (const GroupColumn& column : groups.columns) {
            for (std::size_t i = 0; column.type == FieldType::handle && i < groups.size(); ++i) {
                if (column.has(i) && column.at<Entity>(i) != Entity{}) {
                    visit(column.at<Entity>(i));
                }
            }
        }
    });
    std::vector<std::string> cells;
    cells.reserve(groups.columns.size());
    for (const GroupColumn& column : groups.columns) {
        cells.push_back(column.name);
    }
    Table table(cells);
    for (std::size_t group = 0; group < groups.size(); ++group) {
        cells.clear();
        for (const GroupColumn& column : groups.columns) {
            cells.push_back(!column.has(group) ? "-"
                            : column.is_text
                                ? group_json(column, group)
                                : element_cell(field_of(column), value_of(column, group), stale));
        }
        table.add(cells);
    }
    table.print(output);
    output.line(
        fmt::format("({} group{})", with_commas(groups.size()), groups.size() == 1 ? "" : "s"));
}

void print_group_sheet(const Groups& groups, Output& output) {
    auto out = output.csv_writer();
    for (const GroupColumn& column : groups.columns) {
        out.text(column.name);
    }
    out.end_row();
    for (std::size_t group = 0; group < groups.size() && output.is_open(); ++group) {
        for (const GroupColumn& column : groups.columns) {
            if (!column.has(group)) {
                out.empty();
            } else if (column.is_text) {
                out.text(column.at<std::string_view>(group));
            } else {
                out.scalar(field_of(column), value_of(column, group));
            }
        }
        out.end_row();
    }
}

}  // namespace

void print_groups(Client& client, const Groups& groups, Output& output) {
    if (output.wants_csv()) {
        print_group_sheet(groups, output);
        return;
    }
    if (output.wants_tables()) {
        print_group_table(client, groups, output);
        return;
    }
    for (std::size_t group = 0; group < groups.size() && output.is_open(); ++group) {
        JsonObject line;
        for (const GroupColumn& column : groups.columns) {
            line.json(column.name, group_json(column, group));
        }
        output.line(line.finish());
    }
}

void print_explanation(const Explanation& explanation, Output& output) {
    if (output.wants_json()) {
        output.line(JsonObject{}
                        .array("steps", explanation.steps, json_string)
                        .number("visited", explanation.visited)
                        .number("matched", explanation.matched)
                        .finish());
        return;
    }
    for (const std::string& step : explanation.steps) {
        output.line(printable(step));
    }
    output.line(fmt::format("Rows: {} visited, {} matched.", with_commas(explanation.visited),
                            with_commas(explanation.matched)));
}

}  // namespace ecsd::cli
