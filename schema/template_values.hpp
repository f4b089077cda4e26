#pragma once

#include <vector>

#include <ecsd/result.hpp>

#include "catalog.hpp"
#include "component_value.hpp"

namespace ecsd {

/// The components that a template gives a new entity, in the order of their ids, with the whole
/// values that it and its bases make. Refuses, by name, a missing base or component, a value that
/// does not fit, a circle, and bases that disagree on a value that the template leaves to them.
Result<std::vector<OwnedValue>> template_values(const Catalog& catalog, const Component& recipe);

}  // namespace ecsd
