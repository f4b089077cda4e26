#include "notation/entity_sheet.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <vector>

#include <ecsd/flat_hash_map.hpp>

#include "base/duration.hpp"
#include "base/failure.hpp"
#include "sheet/columns.hpp"

namespace ecsd::cli {
namespace {

struct SheetLayout {
    /// The columns of each component, in the order of the sheet.
    std::vector<std::vector<SheetColumn>> groups;
    FlatHashMap<const Component*, std::size_t> group_of;
};

Result<SheetLayout> sheet_layout(const EntityListing& listing,
                                 std::span<const std::string_view> leading) {
    std::vector<const Component*> components;
    for (const auto name : leading) {
        if (const auto* found = listing.catalog().try_find(name);
            found != nullptr && !found->recipe) {
            components.push_back(found);
        }
    }
    std::ranges::copy(listing.components(), std::back_inserter(components));

    SheetLayout layout;
    std::size_t count = own_columns.size();
    for (const Component* component : components) {
        if (layout.group_of.try_emplace(component, layout.groups.size()).second) {
            count += layout.groups.emplace_back(sheet_columns(*component)).size();
            ECSD_TRY(check_column_count(count));
        }
    }
    return layout;
}

void write_sheet_header(const SheetLayout& layout, CsvWriter& out) {
    // No spreadsheet quotes all headings but the first, so import knows that none has damaged this.
    out.bare(entity_column);
    out.text(name_column);
    out.text(ttl_column);
    for (const auto& group : layout.groups) {
        for (const SheetColumn& column : group) {
            out.text(column.heading);
        }
    }
    out.end_row();
}

void write_sheet_cell(const SheetColumn& column, const ComponentValue* value,
                      const HandleFilter& keep, CsvWriter& out) {
    if (value == nullptr) {
        out.absent(column.is_tag);
    } else if (column.field) {
        out.scalar(*column.field, &value->bytes[column.field->offset], keep);
    } else {
        out.whole(*value, keep);
    }
}

}  // namespace

Result<void> write_entity_sheet(const EntityListing& listing, const SheetChoices& choices,
                                CsvWriter& out) {
    const auto layout = sheet_layout(listing, choices.leading);
    ECSD_TRY(layout);
    write_sheet_header(*layout, out);
    std::vector<const ComponentValue*> values;
    listing.for_each([&](const ListedEntity& listed) {
        values.assign(layout->groups.size(), nullptr);
        for (const ComponentValue& value : listed.values) {
            values[*layout->group_of.find(value.component)] = &value;
        }
        out.bare(to_string(listed.entity));
        out.text_if_any(listed.name);
        out.bare(listed.ttl ? duration_text(*listed.ttl) : "");
        for (std::size_t group = 0; group < values.size(); ++group) {
            for (const SheetColumn& column : layout->groups[group]) {
                write_sheet_cell(column, values[group], choices.keep, out);
            }
        }
        out.end_row();
        return choices.goes_on();
    });
    return {};
}

}  // namespace ecsd::cli
