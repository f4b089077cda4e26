#pragma once

#include <string_view>

#include "types/catalog.hpp"

namespace ecsd {

/// A component and the path of a field within it, which may be empty.
struct ComponentPath {
    const Component* component;
    std::string_view path;
};

/// Splits text such as `game.Bounds.min.x`, where dots part both namespaces and fields. The
/// longest name of a component wins, and a name in its own letter case wins over any other.
Result<ComponentPath> split_component_path(const Catalog& catalog, std::string_view text);

}  // namespace ecsd
