#pragma once

#include <span>

#include "commands/context.hpp"

namespace ecsd::commands {

/// Makes the initial values of the templates among `components` what a column's would become. Their
/// members may be among `components` too. What does not fit is left for `check_templates`.
Result<void> normalise_templates(Context& context, std::span<Component> components);

/// Refuses a catalog with a template that could not be spawned from.
Result<void> check_templates(const Catalog& catalog, world::Budget& work);

}  // namespace ecsd::commands
