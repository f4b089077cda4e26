#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/document_type.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "canonical/document_tree.hpp"

// The order that `LookupByKey` needs: numbers by value, strings by their bytes, and structs and
// arrays part by part. Elements with equal keys keep their order. A key that is NaN is refused,
// since it would match every lookup.

namespace ecsd {

/// Whether a document can hold a vector of structs or tables that have a key.
bool has_keyed_vectors(const DocumentType& type);

/// The places of a vector's tables, in the order of their keys. Empty if they have no key.
Result<std::vector<std::uint32_t>> order_of_tables(const TableType& type,
                                                   std::span<const DocumentNode> tables,
                                                   std::span<const Entity> planned);

/// Sorts structs that have passed their `ValueRules`, if they have a key.
Result<void> sort_structs(const StructType& type, std::span<std::byte> structs);

}  // namespace ecsd
