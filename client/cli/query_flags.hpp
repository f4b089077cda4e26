#pragma once

#include <span>
#include <string>
#include <vector>

#include <ecsd/client.hpp>

#include "arguments.hpp"

namespace ecsd::cli {

/// From `--with`, `--without` and `--where`.
Result<Filter> filter_of(const Arguments& arguments);

/// Whole entities or, with `--optional`, those components and the ones that the filter needs.
Result<Selection> selection_of(const Arguments& arguments, const Filter& filter, Client& client);

/// Lists of components, in which a collection may have a range. Those go in `ranges`.
Result<std::vector<ComponentKey>> keys_with_ranges(std::span<const std::string> lists,
                                                   Client& client,
                                                   std::vector<ElementRange>& ranges);

}  // namespace ecsd::cli
