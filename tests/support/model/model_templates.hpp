#pragma once

#include <set>

#include "support/model/model_world.hpp"

namespace ecsd::model {

/// A recipe as a world keeps it, with its values in the form in which they are stored.
Recipe stored_recipe(const World& world, Recipe recipe);

/// The components and values that a template gives. Throws `Exception` if it has a fault.
Row row_from_template(const World& world, const Component& recipe);

/// A code for each template of the world that has a fault.
std::set<ErrorCode> faults_of_templates(const World& world);

}  // namespace ecsd::model
