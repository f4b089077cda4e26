#include "canonical/document.hpp"

#include "base/failure.hpp"
#include "canonical/document_tree.hpp"

namespace ecsd {

Result<void> append_canonical(const DocumentType& type, std::span<const std::byte> document,
                              std::span<const Entity> planned, std::vector<std::byte>& out,
                              NestingLimit nesting) {
    const auto root = parse_document(type, document, nesting);
    ECSD_TRY(root);
    return write_document(type, *root, planned, out);
}

Result<void> check_stored_document(const DocumentType& type, std::span<const std::byte> document) {
    const auto root = parse_document(type, document);
    ECSD_TRY(root);
    std::vector<std::byte> unused;
    return write_document(type, *root, {}, unused, KeyedVectors::keep);
}

}  // namespace ecsd
