#pragma once

#include "access/rights.hpp"
#include "types/catalog.hpp"

namespace ecsd::access {

/// A copy with only the components that the token may read, under the same ids, and the templates
/// that give nothing else.
Catalog visible_catalog(const Catalog& whole, const Rights& rights);

}  // namespace ecsd::access
