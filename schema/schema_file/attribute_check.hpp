#pragma once

#include <ecsd/result.hpp>

#include "schema_file/parsed_schema.hpp"

namespace ecsd::cli {

/// Refuses an attribute of `ecsd.fbs` that stands where it means nothing, has a value that it does
/// not take, or lacks one that it needs. In a schema that does not include that file, a misplaced
/// one is taken for the user's own. It also refuses what only a recent parser takes and no document
/// can hold.
Result<void> check_attributes(const ParsedSchema& schema);

}  // namespace ecsd::cli
