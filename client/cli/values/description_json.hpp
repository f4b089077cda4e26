#pragma once

#include <string>
#include <string_view>

#include <ecsd/component.hpp>

#include "catalog.hpp"

namespace ecsd::cli {

/// `tag`, `value`, `text`, `collection`, `document` or `template`.
std::string_view kind_name(const Component& component);

/// One line of `describe --json`.
std::string description_json(const Catalog& world, const Component& component);

}  // namespace ecsd::cli
