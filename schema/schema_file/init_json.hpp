#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/document_type.hpp>
#include <ecsd/recipe.hpp>
#include <ecsd/result.hpp>

#include "types/catalog.hpp"

// The text of the attribute `init`: JSON, in which a string alone needs no quotes of its own.

namespace ecsd::cli {

/// For a field of the struct called `owner`.
Result<std::vector<std::byte>> read_field_init(const std::string& owner, const Field& field,
                                               std::string_view text);

/// The same for a table. A string's is the text as it stands, unless that starts with a quote.
Result<std::vector<std::byte>> read_field_init(const std::string& owner, const TableField& field,
                                               std::string_view text);

/// For a template's member. Of a struct it gives only the parts that the text names.
Result<std::vector<InitialValue>> read_member_init(const Component& component,
                                                   std::string_view text);

/// The reverse, or empty if the member has no values. They must be ones that a server has taken.
std::string member_init_json(const Catalog& world, const TemplateMember& member);

}  // namespace ecsd::cli
