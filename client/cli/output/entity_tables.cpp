#include "cli/output/entity_tables.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <unistd.h>

#include <ecsd/flat_hash_map.hpp>

#include "base/duration.hpp"
#include "cli/output/value_cell.hpp"
#include "cli/terminal/table.hpp"
#include "cli/terminal/wording.hpp"

namespace ecsd::cli {
namespace {

constexpr std::size_t entities_per_table = 1000;

struct Row {
    struct Value {
        const Component* component;
        std::string cell;
    };

    /// The handle, then the name and the time to live if the table has those columns.
    std::vector<std::string> identity;
    std::vector<Value> values{};
};

std::optional<Table> side_by_side(const std::vector<Row>& rows, std::vector<std::string> headings) {
    const auto width = terminal_width(STDOUT_FILENO);
    FlatHashMap<const Component*, std::size_t> column_of;
    for (const auto& row : rows) {
        for (const auto& value : row.values) {
            if (column_of.try_emplace(value.component, headings.size()).second) {
                headings.push_back(brief_name(*value.component));
            }
        }
    }
    Table table(headings);
    for (auto row = rows.begin(); row != rows.end() && table.width() <= width; ++row) {
        auto cells = row->identity;
        cells.resize(headings.size(), "-");
        for (const auto& value : row->values) {
            cells[column_of[value.component]] =
                value.component->kind == ComponentKind::tag ? "yes" : value.cell;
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
            cells.insert(cells.end(), {brief_name(*value.component), value.cell});
            table.add(cells);
            cells.assign(row.identity.size(), "");
        }
    }
    return table;
}

void print_table(std::vector<Row>& rows, Output& output) {
    std::vector<std::string> headings{"ENTITY", "NAME", "TTL"};
    for (const int column : {2, 1}) {
        if (std::ranges::all_of(rows,
                                [&](const Row& row) { return row.identity[column].empty(); })) {
            headings.erase(headings.begin() + column);
            for (auto& row : rows) {
                row.identity.erase(row.identity.begin() + column);
            }
        }
    }
    const auto table = side_by_side(rows, headings);
    (table ? *table : stacked(rows, headings)).print(output);
}

}  // namespace

void print_entity_tables(const EntityListing& listing, std::size_t cell_bytes,
                         const FlatHashSet<Entity>& stale, Output& output) {
    std::vector<Row> rows;
    listing.for_each([&](const ListedEntity& listed) {
        if (rows.size() == entities_per_table) {
            print_table(rows, output);
            output.line("");
            rows.clear();
        }
        rows.push_back({{to_string(listed.entity), std::string(listed.name),
                         listed.ttl ? duration_text(*listed.ttl) : ""}});
        for (const auto& value : listed.values) {
            rows.back().values.push_back({value.component, value_cell(value, cell_bytes, stale)});
        }
        return output.is_open();
    });
    print_table(rows, output);
}

}  // namespace ecsd::cli
