#include "json/documents/document_writer.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/raw_bytes.hpp"
#include "canonical/document_tree.hpp"

namespace ecsd {
namespace {

/// The library's accessors need aligned bytes, so this reads with `load`.
class DocumentJsonWriter {
public:
    DocumentJsonWriter(std::string& out, const DocumentType& type, const HandleFilter& keep)
        : out_(out), type_(type), keep_(keep) {}

    void write_buffer(const TableType& root, std::span<const std::byte> buffer) {
        write_table(root, buffer.empty() ? nullptr : follow(buffer.data()));
    }

private:
    static constexpr std::size_t offset_bytes = sizeof(std::uint32_t);

    static const std::byte* follow(const std::byte* link) {
        return link + load<std::uint32_t>(link);
    }

    /// The first element of a vector or string, and their number.
    static std::span<const std::byte> elements(const std::byte* link) {
        return {follow(link) + offset_bytes, load<std::uint32_t>(follow(link))};
    }

    /// Null if the field, or the table, is absent.
    static const std::byte* find(const std::byte* table, std::size_t id) {
        if (table == nullptr) {
            return nullptr;
        }
        const auto* vtable = table - load<std::int32_t>(table);
        const auto entry = (id + 2) * sizeof(std::uint16_t);
        const auto offset =
            entry < load<std::uint16_t>(vtable) ? load<std::uint16_t>(vtable + entry) : 0;
        return offset == 0 ? nullptr : table + offset;
    }

    template <class Write>
    void write_array(std::size_t count, Write write) {
        out_ += '[';
        for (std::size_t i = 0; i < count; ++i) {
            out_ += i == 0 ? "" : ",";
            write(i);
        }
        out_ += ']';
    }

    void write_table(const TableType& type, const std::byte* table) {
        out_ += '{';
        for (const auto& field : type.fields) {
            if (field.deprecated) {
                continue;
            }
            const auto* at = find(table, field.id);
            if (field.kind == TableField::Kind::table_union) {
                write_union(field, find(table, field.id - 1U), at);
            } else if (field.kind == TableField::Kind::value && !field.vector) {
                write_value(field, at);
            } else if (at != nullptr) {
                write_json_key(out_, field.field.name);
                if (field.vector && field.kind != TableField::Kind::nested_buffer) {
                    write_vector(field, elements(at));
                } else {
                    write_object(field, at);
                }
            }
        }
        out_ += '}';
    }

    void write_value(const TableField& field, const std::byte* at) {
        static constexpr std::array<std::byte, sizeof(std::uint64_t)> zero{};
        if (at == nullptr) {
            if (field.optional || field.field.structure || field.field.type == FieldType::handle) {
                return;
            }
            at = field.default_value.empty() ? zero.data() : field.default_value.data();
        }
        write_json_key(out_, field.field.name);
        write_json(out_, field.field, at, keep_);
    }

    void write_vector(const TableField& field, std::span<const std::byte> vector) {
        const bool plain = field.kind == TableField::Kind::value;
        const std::size_t stride = plain ? field.field.size() : offset_bytes;
        write_array(vector.size(), [&](std::size_t i) {
            if (plain) {
                write_json(out_, field.field, vector.data() + i * stride, keep_);
            } else {
                write_object(field, vector.data() + i * stride);
            }
        });
    }

    void write_union(const TableField& field, const std::byte* tag, const std::byte* link) {
        if (tag == nullptr || link == nullptr || (!field.vector && *tag == std::byte{})) {
            return;
        }
        const auto tags = field.vector ? elements(tag) : std::span(tag, 1);
        const auto* links = field.vector ? elements(link).data() : link;
        const auto& members = type_.unions[field.index].fields;
        const auto for_each_member = [&](auto write) {
            const auto write_one = [&](std::size_t i) {
                const auto id = static_cast<std::uint16_t>(tags[i]);
                const auto found = std::ranges::find(members, id, &TableField::id);
                write(found == members.end() ? nullptr : &*found, i);
            };
            field.vector ? write_array(tags.size(), write_one) : write_one(0);
        };
        write_json_key(out_, field.field.name + "_type");
        for_each_member([&](const TableField* member, std::size_t /*index*/) {
            write_json_string(out_, member == nullptr ? "NONE" : member->field.name);
        });
        write_json_key(out_, field.field.name);
        for_each_member([&](const TableField* member, std::size_t index) {
            if (member == nullptr) {
                out_ += "null";
            } else {
                write_object(*member, links + index * offset_bytes);
            }
        });
    }

    void write_object(const TableField& field, const std::byte* link) {
        if (field.kind == TableField::Kind::table) {
            write_table(type_.tables[field.index], follow(link));
        } else if (field.kind == TableField::Kind::nested_buffer) {
            write_buffer(type_.tables[field.index], elements(link));
        } else if (field.kind == TableField::Kind::value) {
            write_json(out_, field.field, follow(link), keep_);
        } else {
            const auto text = elements(link);
            write_json_string(out_, as_text(text));
        }
    }

    std::string& out_;
    const DocumentType& type_;
    const HandleFilter& keep_;
};

}  // namespace

void write_document_json(std::string& out, const DocumentType& type,
                         std::span<const std::byte> document, const HandleFilter& keep) {
    if (!parse_document(type, document)) {
        out += "null";
        return;
    }
    DocumentJsonWriter(out, type, keep).write_buffer(type.tables.front(), document);
}

}  // namespace ecsd
