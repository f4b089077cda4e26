#pragma once

#include <span>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "types/catalog.hpp"

namespace ecsd {

/// Gives the fields of descriptions that lack `exact_attributes` the attributes that they have in
/// the catalog, where those still fit. It follows renames. So a client that does not know of an
/// attribute never drops it.
Result<void> keep_attributes(const Catalog& catalog, std::span<Component> given);

}  // namespace ecsd
