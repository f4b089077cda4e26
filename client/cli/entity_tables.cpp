#include "entity_tables.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <unistd.h>

#include <ecsd/flat_hash_map.hpp>

#include "table.hpp"

namespace ecsd::cli {
namespace {

constexpr std::size_t entities_per_table = 1000;

struct Row {
    /// The handle, and the name if the table has that column.
    std::vector<std::string> identity;
    std::vector<ComponentValue> values;
};

const std::string& label(const Component& component) {
    return component.short_name.empty() ? component.name : component.short_name;
}

/// JSON with less punctuation: `min={x=1.0 y=2.0} side=Left`. A value's strings are only numbers,
/// handles and identifiers, so each character can be taken alone.
std::string cell(ComponentValue value) {
    std::string json;
    write_json(json, value);
    std::string text;
    for (const char c : std::string_view(json).substr(1, json.size() - 2)) {
        static constexpr std::string_view from = ":, ";
        static constexpr std::string_view to = "= |";
        if (c != '"') {
            text += from.find(c) == std::string_view::npos ? c : to[from.find(c)];
        }
    }
    return text;
}

std::optional<Table> side_by_side(const std::vector<Row>& rows, std::vector<std::string> headings) {
    const auto width = terminal_width(STDOUT_FILENO);
    FlatHashMap<const Component*, std::size_t> column_of;
    for (const auto& row : rows) {
        for (const auto& value : row.values) {
            if (column_of.try_emplace(value.component, headings.size()).second) {
                headings.push_back(label(*value.component));
            }
        }
    }
    Table table(headings);
    for (auto row = rows.begin(); row != rows.end() && table.width() <= width; ++row) {
        auto cells = row->identity;
        cells.resize(headings.size(), "-");
        for (const auto& value : row->values) {
            cells[column_of[value.component]] = value.component->layout ? cell(value) : "yes";
        }
        table.add(cells);
    }
    return table.width() <= width ? std::optional(std::move(table)) : std::nullopt;
}

Table stacked(const std::vector<Row>& rows, std::vector<std::string> headings) {
    headings.insert(headings.end(), {"COMPONENT", "VALUE"});
    Table table(headings);
    for (const auto& row : rows) {
        auto cells = row.identity;
        if (row.values.empty()) {
            table.add(cells);
        }
        for (const auto& value : row.values) {
            cells.insert(cells.end(), {label(*value.component), cell(value)});
            table.add(cells);
            cells.assign(row.identity.size(), "");
        }
    }
    return table;
}

void print_table(std::vector<Row>& rows, Output& output) {
    std::vector<std::string> headings{"ENTITY", "NAME"};
    if (std::ranges::all_of(rows, [](const Row& row) { return row.identity.back().empty(); })) {
        headings.pop_back();
        for (auto& row : rows) {
            row.identity.pop_back();
        }
    }
    const auto table = side_by_side(rows, headings);
    (table ? *table : stacked(rows, headings)).print(output);
}

}  // namespace

void print_entity_tables(const EntityListing& listing, Output& output) {
    std::vector<Row> rows;
    listing.for_each([&](const ListedEntity& listed) {
        if (rows.size() == entities_per_table) {
            print_table(rows, output);
            output.line("");
            rows.clear();
        }
        rows.push_back({{to_string(listed.entity), std::string(listed.name)},
                        {listed.values.begin(), listed.values.end()}});
        return output.is_open();
    });
    print_table(rows, output);
}

}  // namespace ecsd::cli
