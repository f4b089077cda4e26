#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <ecsd/document_type.hpp>

#include "json/value_writer.hpp"

namespace ecsd {

/// The part of `write_json` for documents. The bytes may have any alignment.
void write_document_json(std::string& out, const DocumentType& type,
                         std::span<const std::byte> document, const HandleFilter& keep);

}  // namespace ecsd
