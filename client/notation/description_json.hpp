#pragma once

#include <string>

#include <ecsd/component.hpp>

#include "types/catalog.hpp"

namespace ecsd::cli {

/// One line of `describe --json`.
std::string description_json(const Catalog& world, const Component& component);

}  // namespace ecsd::cli
