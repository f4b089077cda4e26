#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <ecsd/document_type.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

#include "base/nesting_limit.hpp"
#include "base/protocol_limits.hpp"

namespace ecsd {

/// The fields that are set in one document, and the elements of its vectors of strings, tables and
/// unions. It is also the most tables that FlatBuffers' verifier takes by default.
inline constexpr std::size_t max_document_parts = 1'000'000;
/// Over all tables of one document: the fields that each declares, and the slots of its vtable.
inline constexpr std::size_t max_document_slots = 32'000'000;

/// A table, the value of a field, or an element. It points into its type and its buffer.
struct DocumentNode {
    /// Null for the root. An element has its vector's field. What a union holds has its member, or
    /// null for NONE in a vector.
    const TableField* field = nullptr;
    /// A number, a struct, a whole vector of those, or a string.
    std::span<const std::byte> bytes{};
    /// The fields that are set in a table or nested buffer, in the order of their ids; the elements
    /// of any other vector; or the one thing that a union holds.
    std::vector<DocumentNode> children{};
};

/// Checks offsets, union tags and limits, but not values. Leaves out deprecated fields.
Result<DocumentNode> parse_document(const DocumentType& type, std::span<const std::byte> document,
                                    NestingLimit nesting = {max_document_depth});

/// What becomes of the vectors of structs and tables that have a key.
enum class KeyedVectors : std::uint8_t { sort, keep };

/// Checks values and required fields, and appends the canonical form as `append_canonical` does.
Result<void> write_document(const DocumentType& type, const DocumentNode& root,
                            std::span<const Entity> planned, std::vector<std::byte>& out,
                            KeyedVectors keyed = KeyedVectors::sort);

/// Whether the field's node has a child for each element.
inline bool has_element_nodes(const TableField& field) {
    return field.vector && field.kind != TableField::Kind::value &&
           field.kind != TableField::Kind::nested_buffer;
}

/// Holds one walk over a document to the two limits above, which shared offsets would otherwise
/// let a small buffer pass by far.
class DocumentBudget {
public:
    Result<void> add_parts(std::size_t count);
    Result<void> add_slots(std::size_t count);

private:
    std::size_t parts_ = 0;
    std::size_t slots_ = 0;
};

// An error inside a document starts as `: what is wrong`, and gains its path on the way out.

Error document_fault(ErrorCode code, std::string_view text);
Error document_too_large();
Error within_root(const DocumentType& type, Error error);
Error within_field(const TableField& field, Error error);
Error within_element(std::size_t index, Error error);

}  // namespace ecsd
