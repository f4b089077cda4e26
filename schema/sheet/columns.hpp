#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "types/catalog.hpp"

namespace ecsd {

/// As many as Excel and LibreOffice show.
inline constexpr std::size_t max_sheet_columns = 16'384;

Result<void> check_column_count(std::size_t count);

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

/// For a part of a struct, as `follow_path` gives it.
std::string path_heading(const Component& component, const Field& part);

struct SheetColumn {
    /// `Label`, `Item.price`, `Resistances.percent[2]`.
    std::string heading;
    /// For a struct: one scalar, as `follow_path` gives it. Any other component fills one cell.
    std::optional<Field> field{};
    bool is_tag = false;
};

/// Those of a component that is not a template, or of one part of it, in the order of the schema.
std::vector<SheetColumn> sheet_columns(const Component& component,
                                       const std::optional<Field>& part = {});

/// The same for a text such as `Bounds` or `Bounds.min`. None if the catalog has no such thing.
std::vector<SheetColumn> sheet_columns(const Catalog& catalog, std::string_view path);

}  // namespace ecsd
