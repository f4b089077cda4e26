#include "sheet/columns.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"

namespace ecsd {
namespace {

/// `field` has its path for a name, and its offset in the component.
void add_scalars(std::vector<SheetColumn>& columns, std::string_view heading, Field field) {
    if (const auto length = std::exchange(field.length, 0); length != 0) {
        for (std::uint32_t index = 0; index < length; ++index) {
            Field element = field;
            element.name += fmt::format("[{}]", index);
            element.offset += index * field.element_size();
            add_scalars(columns, heading, std::move(element));
        }
    } else if (field.structure) {
        for (Field inner : field.structure->fields) {
            inner.name = fmt::format("{}.{}", field.name, inner.name);
            inner.offset += field.offset;
            add_scalars(columns, heading, std::move(inner));
        }
    } else {
        auto whole_heading = fmt::format("{}.{}", heading, field.name);
        columns.push_back({std::move(whole_heading), std::move(field)});
    }
}

}  // namespace

std::string qualified_heading(const Component& component) {
    return component.name.find('.') == std::string::npos ? '.' + component.name : component.name;
}

std::string component_heading(const Component& component) {
    const auto& name = component.short_name.empty() ? component.name : component.short_name;
    const bool is_taken = !component.layout && std::ranges::any_of(own_columns, [&](auto own) {
        return equal_ignoring_case(own, name);
    });
    return is_taken ? qualified_heading(component) : name;
}

std::vector<SheetColumn> sheet_columns(const Component& component) {
    const auto heading = component_heading(component);
    if (!component.layout) {
        return {SheetColumn{heading}};
    }
    std::vector<SheetColumn> columns;
    for (const Field& field : component.layout->fields) {
        add_scalars(columns, heading, field);
    }
    return columns;
}

}  // namespace ecsd
