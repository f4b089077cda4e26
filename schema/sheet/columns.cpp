#include "sheet/columns.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "spelling/component_path.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

/// `field` has its path for a name, and its offset in the component.
void add_scalars(std::vector<SheetColumn>& columns, const Component& component, Field field) {
    if (const auto length = std::exchange(field.length, 0); length != 0) {
        for (std::uint32_t index = 0; index < length; ++index) {
            Field element = field;
            element.name += fmt::format("[{}]", index);
            element.offset += index * field.element_size();
            add_scalars(columns, component, std::move(element));
        }
    } else if (field.structure) {
        for (Field inner : field.structure->fields) {
            inner.name = fmt::format("{}.{}", field.name, inner.name);
            inner.offset += field.offset;
            add_scalars(columns, component, std::move(inner));
        }
    } else {
        auto heading = path_heading(component, field);
        columns.push_back({std::move(heading), std::move(field)});
    }
}

}  // namespace

Result<void> check_column_count(std::size_t count) {
    if (count > max_sheet_columns) {
        return failure(ErrorCode::limit_exceeded,
                       "the sheet would have more than {} columns; choose fewer components, or "
                       "use JSON",
                       max_sheet_columns);
    }
    return {};
}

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

std::string path_heading(const Component& component, const Field& part) {
    return fmt::format("{}.{}", component_heading(component), part.name);
}

std::vector<SheetColumn> sheet_columns(const Component& component,
                                       const std::optional<Field>& part) {
    std::vector<SheetColumn> columns;
    if (part) {
        add_scalars(columns, component, *part);
    } else if (component.layout) {
        for (const Field& field : component.layout->fields) {
            add_scalars(columns, component, field);
        }
    } else {
        columns.push_back({.heading = component_heading(component),
                           .is_tag = component.kind == ComponentKind::tag});
    }
    return columns;
}

std::vector<SheetColumn> sheet_columns(const Catalog& catalog, std::string_view path) {
    const auto meaning = split_component_path(catalog, path);
    if (!meaning || meaning->component->recipe) {
        return {};
    }
    if (meaning->path.empty()) {
        return sheet_columns(*meaning->component);
    }
    const auto part = follow_path(*meaning->component, meaning->path);
    return part ? sheet_columns(*meaning->component, *part) : std::vector<SheetColumn>{};
}

}  // namespace ecsd
