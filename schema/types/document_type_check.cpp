#include <bit>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "types/table_field.hpp"
#include "types/type_checker.hpp"

namespace ecsd {
namespace {

/// A vtable's size is 16 bits, and it has two entries before its fields'.
constexpr std::size_t max_field_id = 0xFFFF / 2 - 3;
constexpr std::size_t max_union_tag = 0xFF;

// Each of these gives what is wrong with a field, as the end of a sentence, or nothing.

std::string_view flaw_in_type(const DocumentType& document, const TableField& field) {
    using enum TableField::Kind;
    if (field.field.offset != 0 || field.field.length != 0) {
        return "cannot have an offset or be a fixed array";
    }
    if (field.kind != value && (field.field.structure || field.field.enumeration)) {
        return "cannot also be a struct or an enum";
    }
    const auto& types = field.kind == table_union ? document.unions : document.tables;
    if (field.kind >= table && field.index >= types.size()) {
        return "refers to a table or union that is not there";
    }
    return {};
}

std::string_view flaw_in_default(const TableField& field) {
    if (field.optional && (!is_scalar(field) || !field.default_value.empty())) {
        return "can be optional only as a number with no other default";
    }
    if (field.default_value.empty()) {
        return {};
    }
    if (field.kind == TableField::Kind::string && !field.vector) {
        return is_utf8(as_text(field.default_value)) ? "" : "has a default that is not UTF-8";
    }
    if (!is_scalar(field)) {
        return "cannot have a default";
    }
    if (field.default_value.size() != field.field.size() ||
        (field.field.type == FieldType::boolean && field.default_value[0] > std::byte{1})) {
        return "has a default that is not of its type";
    }
    return {};
}

std::string_view flaw_as_field(const TableField& field, std::size_t next_id) {
    const bool is_union = field.kind == TableField::Kind::table_union;
    if (field.id < next_id + (is_union ? 1 : 0) || field.id > max_field_id) {
        return "has an id that is taken, out of order or too large; a union takes two";
    }
    if (field.required && is_scalar(field)) {
        return "is a number, so it cannot be required";
    }
    const bool is_vector = field.vector || field.kind == TableField::Kind::nested_buffer;
    if (field.alignment != 0 && (!is_vector || !std::has_single_bit(field.alignment) ||
                                 field.alignment > max_struct_alignment)) {
        return "can have force_align only as a vector, and only a power of two up to 32";
    }
    return flaw_in_default(field);
}

std::string_view flaw_as_member(const TableField& member, std::size_t next_id) {
    if (member.id == 0 || member.id < next_id || member.id > max_union_tag) {
        return "needs a tag from 1 to 255, above that of the member before it";
    }
    if (is_scalar(member) || member.vector ||
        (holds_tables(member) && member.kind != TableField::Kind::table)) {
        return "is in a union, so it must be a table, a struct or a string";
    }
    if (!member.default_value.empty() || member.optional || member.required || member.deprecated ||
        member.alignment != 0) {
        return "is in a union, so it cannot have a default or attributes";
    }
    return {};
}

Result<void> check_table_type(const DocumentType& document, const TableType& type,
                              std::string_view (*flaw_in_place)(const TableField&, std::size_t),
                              TypeChecker& types) {
    std::vector<std::string_view> names;
    names.reserve(type.fields.size());
    for (const auto& field : type.fields) {
        names.emplace_back(field.field.name);
    }
    ECSD_TRY(types.claim_table(type.name, names));
    std::size_t next_id = 0;
    for (const auto& field : type.fields) {
        ECSD_TRY(types.check(type.name, field.field, 0));
        ECSD_TRY(types.budget().add_bytes(field.default_value.size()));
        if (field.kind != TableField::Kind::value && field.kind != TableField::Kind::string &&
            !holds_tables(field)) {
            return failure(ErrorCode::unsupported_feature, "{}.{} is of an unknown kind", type.name,
                           field.field.name);
        }
        auto flaw = flaw_in_type(document, field);
        flaw = flaw.empty() ? flaw_in_place(field, next_id) : flaw;
        if (!flaw.empty()) {
            return failure(ErrorCode::invalid_argument, "{}.{} {}", type.name, field.field.name,
                           flaw);
        }
        next_id = field.id + 1U;
    }
    return {};
}

}  // namespace

Result<void> check_document_type(const DocumentType& document, TypeChecker& types) {
    for (const auto& type : document.tables) {
        ECSD_TRY(check_table_type(document, type, flaw_as_field, types));
    }
    for (const auto& type : document.unions) {
        ECSD_TRY(check_table_type(document, type, flaw_as_member, types));
    }
    if (!document.identifier.empty() && document.identifier.size() != 4) {
        return failure(ErrorCode::invalid_argument, "the file identifier {} does not have 4 bytes",
                       in_quotes(document.identifier));
    }
    return {};
}

}  // namespace ecsd
