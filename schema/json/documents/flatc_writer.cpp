#include "json/documents/flatc_writer.hpp"

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "canonical/document_tree.hpp"
#include "json/documents/flexbuffer_json.hpp"
#include "json/number_text.hpp"
#include "json/value_writer.hpp"
#include "types/attribute_table.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

class FlatcWriter {
public:
    explicit FlatcWriter(std::string& out) : out_(out) {}

    Result<void> table(const DocumentNode& node) {
        out_ += '{';
        for (const DocumentNode& child : node.children) {
            if (auto written = field(child); !written) {
                return within_field(*child.field, written.error());
            }
        }
        out_ += '}';
        return {};
    }

private:
    Result<void> field(const DocumentNode& node) {
        const TableField& declared = *node.field;
        const bool is_union = declared.kind == TableField::Kind::table_union;
        if (is_union) {
            write_json_key(out_, declared.field.name + "_type");
            ECSD_TRY(each_child(node, &FlatcWriter::tag));
        }
        write_json_key(out_, declared.field.name);
        if (is_union || has_element_nodes(declared)) {
            return each_child(node, &FlatcWriter::object);
        }
        if (declared.field.attributes.contains(flexbuffer_attribute)) {
            const auto written = write_flexbuffer_value(out_, node.bytes);
            return written ? written
                           : document_fault(written.error().code, written.error().message);
        }
        if (declared.kind == TableField::Kind::value && declared.vector) {
            list(declared.field, node.bytes);
            return {};
        }
        return object(node);
    }

    Result<void> each_child(const DocumentNode& node,
                            Result<void> (FlatcWriter::*write)(const DocumentNode&)) {
        out_ += node.field->vector ? "[" : "";
        for (std::size_t i = 0; i < node.children.size(); ++i) {
            out_ += i == 0 ? "" : ",";
            if (auto written = (this->*write)(node.children[i]); !written) {
                return node.field->vector ? within_element(i, written.error()) : written;
            }
        }
        out_ += node.field->vector ? "]" : "";
        return {};
    }

    Result<void> tag(const DocumentNode& member) {
        if (member.field == nullptr) {
            return document_fault(ErrorCode::invalid_argument,
                                  "flatc reads no NONE in a vector of unions");
        }
        write_json_string(out_, member.field->field.name);
        return {};
    }

    Result<void> object(const DocumentNode& node) {
        if (node.field->kind == TableField::Kind::string) {
            write_json_string(out_, as_text(node.bytes));
        } else if (node.field->kind == TableField::Kind::value) {
            value(node.field->field, node.bytes.data());
        } else {
            return table(node);
        }
        return {};
    }

    void list(const Field& type, std::span<const std::byte> bytes) {
        out_ += '[';
        for (std::size_t at = 0; at < bytes.size(); at += type.element_size()) {
            out_ += at == 0 ? "" : ",";
            value(type, &bytes[at]);
        }
        out_ += ']';
    }

    /// One element, if the field is an array.
    void value(const Field& type, const std::byte* bytes) {
        if (type.structure) {
            structure(*type.structure, bytes);
        } else if (type.type == FieldType::handle) {
            const auto handle = load<Entity>(bytes);
            out_ += fmt::format(R"({{"slot":{},"generation":{}}})", handle.slot, handle.generation);
        } else if (type.type == FieldType::boolean) {
            out_ += scalar_text(type, bytes);
        } else if (const auto* named = name_of(type, bytes)) {
            write_json_string(out_, named->name);
        } else {
            write_bare_number(out_, type.type, bytes);
        }
    }

    /// Null unless it is an enum's value whose name flatc would not hash.
    static const EnumValue* name_of(const Field& type, const std::byte* bytes) {
        return type.enumeration && !type.attributes.contains(hash_attribute)
                   ? enum_value_of(*type.enumeration, load_integer(type.type, bytes))
                   : nullptr;
    }

    void structure(const StructType& type, const std::byte* bytes) {
        out_ += '{';
        for (const Field& inner : type.fields) {
            write_json_key(out_, inner.name);
            if (inner.length != 0) {
                list(inner, {bytes + inner.offset, inner.size()});
            } else {
                value(inner, bytes + inner.offset);
            }
        }
        out_ += '}';
    }

    std::string& out_;
};

}  // namespace

Result<std::string> flatc_json(const DocumentType& type, std::span<const std::byte> document) {
    const auto root = parse_document(type, document);
    ECSD_TRY(root);
    std::string json;
    if (const auto written = FlatcWriter(json).table(*root); !written) {
        return within_root(type, written.error());
    }
    return json;
}

}  // namespace ecsd
