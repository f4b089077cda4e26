#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <ecsd/document_type.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "base/nesting_limit.hpp"
#include "base/protocol_limits.hpp"

namespace ecsd {

/// Verifies a FlatBuffer against its type, and appends its canonical form to `out`. The bytes may
/// have any alignment, and none at all stand for a table with no field set. `planned` handles take
/// the place of pending ones, and keyed vectors are sorted. After an error `out` is as it was.
///
/// Documents with the same content have the same canonical bytes, in every release. Their size is
/// a multiple of their type's alignment, so a column of them can be read in place.
Result<void> append_canonical(const DocumentType& type, std::span<const std::byte> document,
                              std::span<const Entity> planned, std::vector<std::byte>& out,
                              NestingLimit nesting = {max_document_depth});

/// Refuses what `append_canonical` does, except a key that is NaN: the document may have been
/// stored before that field became a key.
Result<void> check_stored_document(const DocumentType& type, std::span<const std::byte> document);

}  // namespace ecsd
