#include <algorithm>
#include <map>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "canonical/document_tree.hpp"
#include "canonical/key_order.hpp"
#include "canonical/value_rules.hpp"
#include "types/table_field.hpp"

namespace ecsd {
namespace {

Result<void> check_required(const TableType& type, const DocumentNode& node) {
    auto next = node.children.begin();
    for (const auto& field : type.fields) {
        if (next != node.children.end() && next->field == &field) {
            ++next;
        } else if (field.required && !field.deprecated) {
            return within_field(field, document_fault(ErrorCode::invalid_argument,
                                                      "it is required, but has no value"));
        }
    }
    return {};
}

/// One field's place in a table. A union has two: for its tag, and for its value.
struct TableCell {
    const DocumentNode* node;
    std::size_t id;
    std::size_t size = 4;
    std::size_t alignment = 4;
    /// From the start of the table.
    std::size_t offset = 0;
};

struct TableShape {
    /// In the order of their ids.
    std::vector<TableCell> cells;
    std::size_t size = 4;
    std::size_t alignment = 4;
};

TableShape shape_of(const DocumentNode& table) {
    TableShape shape;
    shape.cells.reserve(table.children.size());
    for (const auto& node : table.children) {
        const TableField& field = *node.field;
        if (field.kind == TableField::Kind::table_union) {
            const std::size_t size = field.vector ? 4 : 1;
            shape.cells.push_back({&node, field.id - 1U, size, size});
        }
        if (holds_default(field, node.bytes)) {
            continue;
        }
        auto& cell = shape.cells.emplace_back(TableCell{&node, field.id});
        if (field.kind == TableField::Kind::value && !field.vector) {
            cell.size = field.field.size();
            cell.alignment = field.field.alignment();
            shape.alignment = std::max(shape.alignment, cell.alignment);
        }
    }
    for (std::size_t alignment = shape.alignment; alignment > 0; alignment /= 2) {
        for (auto& cell : shape.cells) {
            if (cell.alignment == alignment) {
                cell.offset = std::exchange(shape.size, shape.size + cell.size);
            }
        }
    }
    return shape;
}

/// Writes front to back, as docs/reference/documents.md specifies. Positions count from the
/// document's start.
class DocumentWriter {
public:
    DocumentWriter(const DocumentType& type, std::span<const Entity> planned,
                   std::vector<std::byte>& out, KeyedVectors keyed)
        : type_(type),
          planned_(planned),
          out_(out),
          sorts_(keyed == KeyedVectors::sort),
          base_(out.size()),
          alignment_(alignment_of(type)) {}

    /// The end of `out` must be aligned already.
    Result<void> buffer(const TableType& type, const DocumentNode& root,
                        std::string_view file_identifier) {
        const auto start = grow(4 + file_identifier.size(), 1);
        ECSD_TRY(start);
        put(*start + 4, std::as_bytes(std::span(file_identifier)));
        auto outer = std::exchange(vtables_, {});
        ECSD_TRY(table(type, root, *start));
        vtables_ = std::move(outer);
        ECSD_TRY(grow(0, alignment_));
        return {};
    }

private:
    using Kind = TableField::Kind;

    std::size_t end() const { return out_.size() - base_; }
    std::byte* address(std::size_t at) { return out_.data() + base_ + at; }
    void put(std::size_t at, std::span<const std::byte> bytes) {
        std::ranges::copy(bytes, address(at));
    }
    void put_u32(std::size_t at, std::size_t value) {
        store(address(at), static_cast<std::uint32_t>(value));
    }

    /// Adds `size` zeros, of which the one at `lead` is aligned, and returns where they start.
    Result<std::size_t> grow(std::size_t size, std::size_t alignment, std::size_t lead = 0) {
        const std::size_t start = (end() + lead + alignment - 1) / alignment * alignment - lead;
        if (start + size > max_document_bytes) {
            return document_too_large();
        }
        out_.resize(base_ + start + size);
        return start;
    }

    // Each of the following fills in the offset at `from`, which leads to what it writes.

    /// Returns where the elements start.
    Result<std::size_t> vector(std::size_t count, std::size_t bytes, std::size_t alignment,
                               std::size_t from) {
        const auto start = grow(4 + bytes, std::max<std::size_t>(alignment, 4), 4);
        ECSD_TRY(start);
        put_u32(from, *start - from);
        put_u32(*start, count);
        return *start + 4;
    }

    Result<void> table(const TableType& type, const DocumentNode& node, std::size_t from) {
        ECSD_TRY(check_required(type, node));
        const auto shape = shape_of(node);
        const auto slots = vtable(shape);
        ECSD_TRY(slots);
        const auto start = grow(shape.size, shape.alignment, 4);
        ECSD_TRY(start);
        put_u32(from, *start - from);
        put_u32(*start, *start - *slots);
        for (const auto& cell : shape.cells) {
            const auto at = *start + cell.offset;
            auto written =
                cell.id == cell.node->field->id ? field(*cell.node, at) : tags(*cell.node, at);
            if (!written) {
                return within_field(*cell.node->field, written.error());
            }
        }
        return {};
    }

    Result<std::size_t> vtable(const TableShape& shape) {
        if (shape.size > UINT16_MAX) {
            return document_fault(ErrorCode::limit_exceeded,
                                  "its fields take more than the 64 KiB that a table can hold");
        }
        std::string bytes(shape.cells.empty() ? 4 : 6 + 2 * shape.cells.back().id, '\0');
        store(bytes.data(), static_cast<std::uint16_t>(bytes.size()));
        store(&bytes[2], static_cast<std::uint16_t>(shape.size));
        for (const auto& cell : shape.cells) {
            store(&bytes[4 + 2 * cell.id], static_cast<std::uint16_t>(cell.offset));
        }
        const auto [known, is_new] = vtables_.try_emplace(std::move(bytes));
        if (is_new) {
            const auto start = grow(known->first.size(), 2);
            ECSD_TRY(start);
            put(*start, std::as_bytes(std::span(known->first)));
            known->second = *start;
        }
        return known->second;
    }

    Result<void> tags(const DocumentNode& node, std::size_t from) {
        const std::size_t count = node.children.size();
        const auto start = node.field->vector ? vector(count, count, 1, from) : from;
        ECSD_TRY(start);
        for (std::size_t i = 0; i < count; ++i) {
            const auto* member = node.children[i].field;
            *address(*start + i) = static_cast<std::byte>(member != nullptr ? member->id : 0);
        }
        return {};
    }

    Result<void> field(const DocumentNode& node, std::size_t from) {
        const TableField& declared = *node.field;
        if (has_element_nodes(declared)) {
            return offsets(node, from);
        }
        if (declared.kind != Kind::value) {
            return object(declared.kind == Kind::table_union ? node.children.front() : node, from);
        }
        if (!declared.vector) {
            return values(node, from);
        }
        const auto start = vector(node.bytes.size() / declared.field.size(), node.bytes.size(),
                                  std::max(declared.field.alignment(), declared.alignment), from);
        ECSD_TRY(start);
        ECSD_TRY(values(node, *start));
        return sorts_ && declared.field.structure
                   ? sort_structs(*declared.field.structure, {address(*start), node.bytes.size()})
                   : Result<void>{};
    }

    Result<void> offsets(const DocumentNode& node, std::size_t from) {
        const std::size_t count = node.children.size();
        const auto start = vector(count, 4 * count, node.field->alignment, from);
        ECSD_TRY(start);
        const auto order =
            sorts_ && node.field->kind == Kind::table
                ? order_of_tables(type_.tables[node.field->index], node.children, planned_)
                : std::vector<std::uint32_t>{};
        ECSD_TRY(order);
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t given = order->empty() ? i : (*order)[i];
            if (node.children[given].field == nullptr) {
                continue;
            }
            if (auto written = object(node.children[given], *start + 4 * i); !written) {
                return within_element(given, written.error());
            }
        }
        return {};
    }

    /// One string, table, nested buffer or union's struct.
    Result<void> object(const DocumentNode& node, std::size_t from) {
        const TableField& declared = *node.field;
        if (declared.kind == Kind::table) {
            return table(type_.tables[declared.index], node, from);
        }
        if (declared.kind == Kind::string) {
            return string(node.bytes, from);
        }
        if (declared.kind == Kind::nested_buffer) {
            const auto start = vector(0, 0, alignment_, from);
            ECSD_TRY(start);
            ECSD_TRY(buffer(type_.tables[declared.index], node, {}));
            put_u32(*start - 4, end() - *start);
            return {};
        }
        const auto start = grow(node.bytes.size(), declared.field.alignment());
        ECSD_TRY(start);
        put_u32(from, *start - from);
        return values(node, *start);
    }

    Result<void> string(std::span<const std::byte> text, std::size_t from) {
        const auto start = vector(text.size(), text.size() + 1, 1, from);
        ECSD_TRY(start);
        if (!is_utf8(as_text(text))) {
            return document_fault(ErrorCode::invalid_argument, "it is not valid UTF-8");
        }
        put(*start, text);
        return {};
    }

    /// Numbers or structs, into room that is there already.
    Result<void> values(const DocumentNode& node, std::size_t at) {
        if (node.bytes.empty()) {
            return {};
        }
        put(at, node.bytes);
        const ValueRules rules(node.field->field);
        const std::size_t size = node.field->field.size();
        for (std::size_t i = 0; !rules.empty() && i < node.bytes.size() / size; ++i) {
            if (auto applied = rules.apply_to_one(address(at + i * size), planned_); !applied) {
                auto error = document_fault(applied.error().code, applied.error().message);
                return node.field->vector ? within_element(i, std::move(error)) : error;
            }
        }
        return {};
    }

    const DocumentType& type_;
    std::span<const Entity> planned_;
    std::vector<std::byte>& out_;
    bool sorts_;
    std::size_t base_;
    std::size_t alignment_;
    /// Those of the innermost buffer.
    std::map<std::string, std::size_t> vtables_;
};

}  // namespace

Result<void> write_document(const DocumentType& type, const DocumentNode& root,
                            std::span<const Entity> planned, std::vector<std::byte>& out,
                            KeyedVectors keyed) {
    const std::size_t size_before = out.size();
    const auto written = DocumentWriter(type, planned, out, keyed)
                             .buffer(type.tables.front(), root, type.identifier);
    if (!written) {
        out.resize(size_before);
        return within_root(type, written.error());
    }
    return {};
}

}  // namespace ecsd
