#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/document_type.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// Each as a schema writes it: `key`, `hash: "fnv1a_64"`.
std::vector<std::string> attribute_texts(const Field& field);

/// ` (a, b)`, or nothing.
std::string attribute_list(const std::vector<std::string>& attributes);

/// As in `fnv1a_64`. The field must have a hash function.
std::string hash_name(const Field& field);

/// What flatc stores for `text` in a field that has a hash function.
std::uint64_t hash_of(const Field& field, const std::string& text);

/// Those of `wanted` that mean something on a field of a struct, or of a table.
FieldAttributes fitting_attributes(const Field& field, FieldAttributes wanted);
FieldAttributes fitting_attributes(const TableField& field, FieldAttributes wanted);

/// Refuses an attribute that does not fit its field, and a second key in one type.
Result<void> check_field_attributes(const Component& component);

/// Whether `after` lacks, or has changed, an attribute of `before`.
bool drops_any(FieldAttributes before, FieldAttributes after);

Component without_attributes(Component component);

}  // namespace ecsd
