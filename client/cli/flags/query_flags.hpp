#pragma once

#include <span>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "cli/flags/arguments.hpp"

namespace ecsd::cli {

/// Sets `Arguments::parameters`.
Result<void> read_parameter_flags(Arguments& arguments);

bool has_filter(const Arguments& arguments);

/// From `--with`, `--without`, `--where` and `--param`.
Result<Filter> filter_of(const Arguments& arguments);

/// Whole entities or, with `--show`, those components where they are present.
Result<Selection> selection_of(const Arguments& arguments, Client& client);

/// Lists of components, in which a collection may have a range. Those go in `ranges`.
Result<std::vector<ComponentKey>> keys_with_ranges(std::span<const std::string> lists,
                                                   Client& client,
                                                   std::vector<ElementRange>& ranges);

}  // namespace ecsd::cli
