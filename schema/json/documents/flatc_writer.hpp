#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <ecsd/document_type.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// A document as JSON that `flatc -b` turns into the same content. Numbers have no quotes, since
/// flatc would hash those of a `hash` field; a handle is its struct, and a flexbuffer its value.
/// Refuses, by path, what flatc has no JSON for.
Result<std::string> flatc_json(const DocumentType& type, std::span<const std::byte> document);

}  // namespace ecsd
