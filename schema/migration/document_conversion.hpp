#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <ecsd/document_type.hpp>
#include <ecsd/result.hpp>

#include "canonical/document_tree.hpp"
#include "migration/value_planner.hpp"

namespace ecsd {

struct TableConversion;

/// What becomes of a table's field or a union's member.
struct FieldConversion {
    /// Null if it is dropped.
    const TableField* to = nullptr;
    /// For numbers and structs.
    const ValueConversion* values = nullptr;
    /// For tables, nested buffers and unions.
    const TableConversion* inner = nullptr;
    /// What to write, and what is lost, where the old table does not set it.
    std::optional<std::vector<std::byte>> if_absent{};
    std::string loss_if_absent{};
};

/// For a pair of tables, or of unions.
struct TableConversion {
    const TableType* from;
    const TableType* to;
    /// One for each of the old fields.
    std::vector<FieldConversion> fields{};
    /// New fields that have an `init`.
    std::vector<const TableField*> initialised{};
};

/// It points into both types, and into the planner.
struct DocumentConversion {
    const DocumentType* to = nullptr;
    /// The root's is first.
    std::deque<TableConversion> tables{};
    bool may_lose = false;
};

Result<void> plan_document(const DocumentType& from, const DocumentType& to, ValuePlanner& planner,
                           DocumentConversion& conversion);

/// Appends the new document in canonical form. Returns the first loss as
/// `ValueConversion::convert` does.
Result<std::string> convert_document(const DocumentConversion& conversion, const DocumentNode& root,
                                     std::vector<std::byte>& out);

}  // namespace ecsd
