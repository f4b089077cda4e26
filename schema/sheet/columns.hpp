#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>

namespace ecsd {

/// As many as Excel and LibreOffice show.
inline constexpr std::size_t max_sheet_columns = 16'384;

inline constexpr std::string_view entity_column = "entity";
inline constexpr std::string_view name_column = "name";
inline constexpr std::string_view template_column = "template";
inline constexpr std::string_view ttl_column = "ttl";
/// The columns that are about the entity itself.
inline constexpr std::array own_columns{entity_column, name_column, template_column, ttl_column};

/// A spelling that is never one of `own_columns`: the full name, with a dot in front if it has no
/// namespace, as in `game.Name` and `.Name`.
std::string qualified_heading(const Component& component);

/// What a component's columns start with. That is its short name, unless it has none or its one
/// column would be taken for one of `own_columns`.
std::string component_heading(const Component& component);

struct SheetColumn {
    /// `Label`, `Item.price`, `Resistances.percent[2]`.
    std::string heading;
    /// For a struct: one scalar, as `follow_path` gives it. Any other component fills one cell.
    std::optional<Field> field{};
};

/// In the order of the schema. The component must not be a template.
std::vector<SheetColumn> sheet_columns(const Component& component);

}  // namespace ecsd
