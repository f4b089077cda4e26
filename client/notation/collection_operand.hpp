#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <ecsd/filter.hpp>
#include <ecsd/result.hpp>

#include "json/value_reader.hpp"
#include "spelling/component_path.hpp"
#include "types/catalog.hpp"

namespace ecsd::cli {

/// Text or a collection is named alone or with its one field: `Inventory`, `Inventory.items`.
Result<void> check_only_field(const ComponentPath& named);

/// A COLLECTION operand.
Result<const Component*> parse_collection(std::string_view text, const Catalog& catalog);

/// `Inventory[2]` or `Inventory.items[-1]`.
Result<std::int64_t> parse_index(std::string_view text);

/// `Inventory[2]`, `Inventory[2:5]`, `Inventory[:3]` or `Inventory[-3:]`.
Result<ElementRange> parse_range(std::string_view text, const Catalog& catalog);

/// Appends one element, or those of a JSON array.
Result<void> append_elements(std::string_view text, const Component& collection,
                             ValueReader& reader, std::vector<std::byte>& elements);

Result<std::vector<std::byte>> parse_element(std::string_view text, const Component& collection,
                                             ValueReader& reader);

}  // namespace ecsd::cli
