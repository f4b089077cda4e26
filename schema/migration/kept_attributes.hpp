#pragma once

#include <span>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "types/catalog.hpp"

namespace ecsd {

/// Gives each description and its fields the attributes that they have in the catalog, except its
/// `known_attributes`. It follows renames. So a client that does not know of an attribute never
/// drops it. Where one no longer fits, FlatBuffers' own lapse, and any other refuses the change.
Result<void> keep_attributes(const Catalog& catalog, std::span<Component> given);

}  // namespace ecsd
