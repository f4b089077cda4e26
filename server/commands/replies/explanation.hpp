#pragma once

#include <string>

#include "commands/context.hpp"
#include "query/filter.hpp"

namespace ecsd::commands {

/// Says how `filter`, which was made from `source`, found its matches, and what became of them.
void write_explanation(Context& context, const query::Filter& filter, const wire::Filter* source,
                       const query::Scan& scan, std::string last_step);

}  // namespace ecsd::commands
