#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "canonical/document_tree.hpp"

namespace ecsd {
namespace {

/// Positions count from the start of the innermost buffer. Every read goes through `take`.
class DocumentParser {
public:
    DocumentParser(const DocumentType& type, NestingLimit nesting)
        : type_(type), nesting_(nesting) {}

    Result<DocumentNode> parse(std::span<const std::byte> document) {
        if (document.size() > max_document_bytes) {
            return document_too_large();
        }
        DocumentNode root;
        ECSD_TRY(check_file_identifier(document));
        ECSD_TRY(buffer(type_.tables.front(), document, root));
        return root;
    }

private:
    using Bytes = std::span<const std::byte>;
    using Kind = TableField::Kind;

    struct Table {
        std::size_t start;
        /// Its vtable, less the two sizes in front.
        Bytes slots;

        /// The position of a field, or 0 if it is absent.
        std::size_t find(std::size_t id) const {
            const std::size_t offset =
                2 * id < slots.size() ? load<std::uint16_t>(&slots[2 * id]) : 0;
            return offset == 0 ? 0 : start + offset;
        }
    };

    static Error damaged(std::string_view how) {
        return failure(ErrorCode::invalid_argument, ": this is not a valid FlatBuffer: {}", how);
    }

    /// Without an identifier, a buffer has padding, a vtable or a table in its place. Those look
    /// like text only if the root's vtable is there, and is very large.
    Result<void> check_file_identifier(Bytes document) const {
        if (type_.identifier.empty() || document.size() < 12) {
            return {};
        }
        const auto found = as_text(document.subspan(4, 4));
        const std::size_t root = load<std::uint32_t>(document.data());
        if (found == type_.identifier || root > document.size() - 4 ||
            root - load<std::int32_t>(&document[root]) == 4 ||
            !std::ranges::all_of(found, [](char c) { return c >= ' ' && c <= '~'; })) {
            return {};
        }
        return failure(ErrorCode::invalid_argument, ": its file identifier is {}, not {}",
                       in_quotes(found), in_quotes(type_.identifier));
    }

    Result<Bytes> take(std::size_t at, std::size_t size) const {
        if (at > bytes_.size() || size > bytes_.size() - at) {
            return damaged("an offset or a length leads outside the buffer");
        }
        return bytes_.subspan(at, size);
    }

    Result<std::size_t> follow(std::size_t at) const {
        const auto bytes = take(at, 4);
        ECSD_TRY(bytes);
        const std::size_t offset = load<std::uint32_t>(bytes->data());
        if (offset == 0) {
            return damaged("an offset is 0");
        }
        return at + offset;
    }

    /// The elements of the vector that the offset at `at` leads to.
    Result<Bytes> elements_from(std::size_t at, std::size_t element_bytes) const {
        const auto start = follow(at);
        ECSD_TRY(start);
        const auto length = take(*start, 4);
        ECSD_TRY(length);
        return take(*start + 4, load<std::uint32_t>(length->data()) * element_bytes);
    }

    std::size_t position_of(Bytes part) const {
        return static_cast<std::size_t>(part.data() - bytes_.data());
    }

    Result<Table> table_from(std::size_t at) const {
        const auto start = follow(at);
        ECSD_TRY(start);
        const auto distance = take(*start, 4);
        ECSD_TRY(distance);
        const std::size_t vtable = *start - load<std::int32_t>(distance->data());
        const auto sizes = take(vtable, 4);
        ECSD_TRY(sizes);
        const std::size_t size = load<std::uint16_t>(sizes->data());
        if (size < 4 || size % 2 != 0) {
            return damaged("a vtable has an impossible size");
        }
        const auto slots = take(vtable + 4, size - 4);
        ECSD_TRY(slots);
        return Table{*start, *slots};
    }

    Result<void> buffer(const TableType& type, Bytes bytes, DocumentNode& node) {
        const auto outer = std::exchange(bytes_, bytes);
        auto result = table(type, 0, node);
        bytes_ = outer;
        return result;
    }

    Result<void> table(const TableType& type, std::size_t at, DocumentNode& node) {
        if (depth_ == nesting_.depth) {
            return failure(ErrorCode::limit_exceeded, ": tables nest more than {} deep{}",
                           nesting_.depth, nesting_.source);
        }
        const auto found = bytes_.empty() ? Table{} : table_from(at);
        ECSD_TRY(found);
        const std::size_t slots = found->slots.size() / 2;
        ECSD_TRY(budget_.add_slots(type.fields.size() + slots));
        ++depth_;
        std::size_t next_id = 0;
        for (const auto& field : type.fields) {
            if (next_id >= slots) {
                break;
            }
            const std::size_t first_id = field.id - (field.kind == Kind::table_union ? 1 : 0);
            ECSD_TRY(check_unset(type, *found, next_id, std::min(first_id, slots)));
            next_id = field.id + 1U;
            if (auto added = add_field(field, *found, node); !added) {
                return within_field(field, added.error());
            }
        }
        --depth_;
        return check_unset(type, *found, next_id, slots);
    }

    static Result<void> check_unset(const TableType& type, const Table& found, std::size_t id,
                                    std::size_t end) {
        for (; id < end; ++id) {
            if (found.find(id) != 0) {
                return failure(ErrorCode::invalid_argument,
                               ": it sets a field with the id {}, which {} does not have here; if "
                               "the schema has grown, migrate it first",
                               id, type.name);
            }
        }
        return {};
    }

    Result<void> add_field(const TableField& field, const Table& found, DocumentNode& owner) {
        if (field.deprecated) {
            return {};
        }
        const std::size_t at = found.find(field.id);
        if (field.kind == Kind::table_union) {
            return add_union(field, found.find(field.id - 1U), at, owner);
        }
        if (at == 0) {
            return {};
        }
        ECSD_TRY(budget_.add_parts(1));
        auto& node = owner.children.emplace_back(DocumentNode{&field});
        if (field.kind == Kind::value) {
            const auto size = field.field.size();
            const auto bytes = field.vector ? elements_from(at, size) : take(at, size);
            ECSD_TRY(bytes);
            node.bytes = *bytes;
            return {};
        }
        return has_element_nodes(field) ? offsets(at, {}, node) : object(at, node);
    }

    Result<void> add_union(const TableField& field, std::size_t tag_at, std::size_t at,
                           DocumentNode& owner) {
        if (field.vector && (tag_at == 0) != (at == 0)) {
            return damaged("a vector of unions needs both its tags and its values");
        }
        if (tag_at == 0) {
            return {};
        }
        const auto tags = field.vector ? elements_from(tag_at, 1) : take(tag_at, 1);
        ECSD_TRY(tags);
        if (!field.vector && tags->front() == std::byte{0}) {
            return {};
        }
        ECSD_TRY(budget_.add_parts(field.vector ? 1 : 2));
        auto& node = owner.children.emplace_back(DocumentNode{&field});
        return field.vector ? offsets(at, *tags, node)
                            : member(field, tags->front(), at, node.children.emplace_back());
    }

    /// A vector of strings, tables or unions.
    Result<void> offsets(std::size_t at, Bytes tags, DocumentNode& node) {
        const auto list = elements_from(at, 4);
        ECSD_TRY(list);
        const std::size_t count = list->size() / 4;
        const bool unions = node.field->kind == Kind::table_union;
        if (unions && tags.size() != count) {
            return damaged("a vector of unions needs as many tags as values");
        }
        ECSD_TRY(budget_.add_parts(count));
        node.children.resize(count, {node.field});
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t element = position_of(*list) + 4 * i;
            auto parsed = unions ? member(*node.field, tags[i], element, node.children[i])
                                 : object(element, node.children[i]);
            if (!parsed) {
                return within_element(i, parsed.error());
            }
        }
        return {};
    }

    Result<void> member(const TableField& field, std::byte tag, std::size_t at,
                        DocumentNode& node) {
        node.field = nullptr;
        const auto id = std::to_integer<std::uint16_t>(tag);
        if (id == 0) {
            return {};
        }
        const auto& type = type_.unions[field.index];
        const auto found = std::ranges::lower_bound(type.fields, id, {}, &TableField::id);
        if (found == type.fields.end() || found->id != id) {
            return failure(ErrorCode::invalid_argument, ": {} has no member with the tag {}",
                           type.name, id);
        }
        if (at == 0) {
            return failure(ErrorCode::invalid_argument, ": it has the tag of {}, but no value",
                           found->field.name);
        }
        node.field = &*found;
        return object(at, node);
    }

    /// The one string, table, nested buffer or union's struct that the offset at `at` leads to.
    Result<void> object(std::size_t at, DocumentNode& node) {
        const TableField& field = *node.field;
        if (field.kind == Kind::table) {
            return table(type_.tables[field.index], at, node);
        }
        const auto start = follow(at);
        ECSD_TRY(start);
        const auto bytes =
            field.kind == Kind::value ? take(*start, field.field.size()) : elements_from(at, 1);
        ECSD_TRY(bytes);
        if (field.kind == Kind::nested_buffer) {
            return buffer(type_.tables[field.index], *bytes, node);
        }
        if (field.kind == Kind::string) {
            const auto end = take(position_of(*bytes) + bytes->size(), 1);
            if (!end || end->front() != std::byte{0}) {
                return damaged("a string does not end in a zero byte");
            }
        }
        node.bytes = *bytes;
        return {};
    }

    const DocumentType& type_;
    NestingLimit nesting_;
    Bytes bytes_;
    std::size_t depth_ = 0;
    DocumentBudget budget_;
};

}  // namespace

Result<DocumentNode> parse_document(const DocumentType& type, std::span<const std::byte> document,
                                    NestingLimit nesting) {
    auto root = DocumentParser(type, nesting).parse(document);
    if (!root) {
        return within_root(type, root.error());
    }
    return root;
}

}  // namespace ecsd
