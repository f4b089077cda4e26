#include "canonical/document_tree.hpp"

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"

namespace ecsd {

Result<void> DocumentBudget::add_parts(std::size_t count) {
    parts_ += count;
    if (parts_ > max_document_parts) {
        return failure(ErrorCode::limit_exceeded,
                       ": the document has more than {} fields, strings and tables",
                       max_document_parts);
    }
    return {};
}

Result<void> DocumentBudget::add_slots(std::size_t count) {
    slots_ += count;
    if (slots_ > max_document_slots) {
        return failure(ErrorCode::limit_exceeded,
                       ": the document's tables have more than {} places for fields",
                       max_document_slots);
    }
    return {};
}

Error document_fault(ErrorCode code, std::string_view text) {
    return failure(code, ": {}", text);
}

Error document_too_large() {
    return failure(ErrorCode::limit_exceeded, ": the document is larger than the limit of {}",
                   byte_size(max_document_bytes));
}

Error within_root(const DocumentType& type, Error error) {
    error.message.insert(0, type.tables.front().name);
    return error;
}

Error within_field(const TableField& field, Error error) {
    error.message = fmt::format(".{}{}", field.field.name, error.message);
    return error;
}

Error within_element(std::size_t index, Error error) {
    error.message = fmt::format("[{}]{}", index, error.message);
    return error;
}

}  // namespace ecsd
