#pragma once

#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

#include "types/catalog.hpp"
#include "values/component_value.hpp"

namespace ecsd::cli {

/// What new entities start from: a template, or nothing.
struct EntityTemplate {
    const Component* recipe = nullptr;
    /// In the order of their ids.
    std::vector<OwnedValue> values{};
};

Result<EntityTemplate> find_template(const Catalog& catalog, std::string_view name);

}  // namespace ecsd::cli
