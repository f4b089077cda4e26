#pragma once

#include <map>
#include <string>

#include <ecsd/result.hpp>

#include "schema_file/parsed_schema.hpp"

namespace ecsd::cli {

/// The old names of an enum's values or a union's members, by their new ones. They come from the
/// type's `ecsd_renamed`, and from each member's `was`.
Result<std::map<std::string, std::string>> old_member_names(const ParsedSchema& schema,
                                                            const fb::EnumDef& type);

}  // namespace ecsd::cli
