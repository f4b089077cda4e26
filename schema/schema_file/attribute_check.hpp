#pragma once

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

#include "schema_file/parsed_schema.hpp"
#include "types/attribute_table.hpp"

namespace ecsd::cli {

/// Refuses an attribute of `ecsd.fbs` that stands where it means nothing, has a value that it does
/// not take, or lacks one that it needs. In a schema that does not include that file, a misplaced
/// one is taken for the user's own. It also refuses what only a recent parser takes and no document
/// can hold.
Result<void> check_attributes(const ParsedSchema& schema);

/// Those of a declaration that `holder`, which describes it, keeps among its `attributes`.
Result<Attributes> read_attributes(const ParsedSchema& schema, Declared what,
                                   const AttributeHolder& holder);

}  // namespace ecsd::cli
