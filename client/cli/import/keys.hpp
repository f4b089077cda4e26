#pragma once

#include <span>

#include <ecsd/filter.hpp>

#include "cli/import/import_plan.hpp"
#include "types/rules.hpp"

namespace ecsd::cli {

/// The part of a component's value that a rule is about.
ValueBytes ruled_part(const Rule& rule, ValueBytes value);

/// Matches the entities that hold any of these values of a field or text with `ecsd_unique`.
Filter holders_of(const Rule& rule, std::span<const ValueBytes> keys);

}  // namespace ecsd::cli
