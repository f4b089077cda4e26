#include "types/type_checker.hpp"

#include <algorithm>
#include <bit>

#include <ecsd/flat_hash_set.hpp>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"
#include "types/description.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

/// Types are compared, and hashed, by their names.
Result<void> check_not_built_in(std::string_view name) {
    for (std::uint8_t type = 0; !schema_name(FieldType{type}).empty(); ++type) {
        if ((is_primitive(FieldType{type}) && name == schema_name(FieldType{type})) ||
            name == "string") {
            return failure(ErrorCode::invalid_argument,
                           "the name {} is reserved for the built-in type", name);
        }
    }
    return {};
}

Result<void> check_enum(const EnumType& type) {
    if (!is_integer(type.underlying) || type.values.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "enum {} needs an integer type and at least one value", type.name);
    }
    const EnumValue* previous = nullptr;
    for (const auto& value : type.values) {
        const bool fits = visit_number(type.underlying, [&](auto number) {
            return static_cast<std::int64_t>(static_cast<decltype(number)>(value.value)) ==
                   value.value;
        });
        if (!fits ||
            (type.bit_flags && !std::has_single_bit(static_cast<std::uint64_t>(value.value)))) {
            return failure(ErrorCode::invalid_argument, "{}.{} cannot be {}", type.name, value.name,
                           value.value);
        }
        if (previous != nullptr && !enum_value_less(type, previous->value, value.value)) {
            return failure(ErrorCode::invalid_argument, "{}.{} must be greater than {}", type.name,
                           value.name, previous->name);
        }
        if (!value.was.empty()) {
            ECSD_TRY(check_identifier(value.was, Dots::refused));
        }
        previous = &value;
    }
    return {};
}

Result<void> check_field_type(const std::string& owner, const Field& field) {
    if (schema_name(field.type).empty()) {
        return failure(ErrorCode::unsupported_feature, "the type of {}.{} is unknown", owner,
                       field.name);
    }
    if ((field.type == FieldType::structure) != (field.structure != nullptr) ||
        (field.enumeration && (field.structure || field.enumeration->underlying != field.type))) {
        return failure(ErrorCode::invalid_argument,
                       "the type of {}.{} contradicts its struct or enum", owner, field.name);
    }
    return {};
}

Result<void> check_layout(const StructType& type) {
    std::uint64_t bytes = 0;
    for (const auto& field : type.fields) {
        bytes += std::uint64_t{field.element_size()} * std::max(field.length, 1U);
    }
    if (std::max<std::uint64_t>(bytes, type.size) > max_value_bytes) {
        return failure(ErrorCode::limit_exceeded, "struct {} is larger than the limit of {}",
                       type.name, byte_size(max_value_bytes));
    }
    if (!std::has_single_bit(type.alignment) || type.alignment > max_struct_alignment) {
        return failure(ErrorCode::invalid_argument,
                       "the alignment of {} must be a power of two up to {}, not {}", type.name,
                       max_struct_alignment, type.alignment);
    }
    const auto expected = make_struct(type.name, type.fields, type.alignment);
    for (std::size_t i = 0; i < type.fields.size(); ++i) {
        if (type.fields[i].offset != expected->fields[i].offset) {
            return failure(ErrorCode::invalid_argument, "{}.{} belongs at offset {}, not {}",
                           type.name, type.fields[i].name, expected->fields[i].offset,
                           type.fields[i].offset);
        }
    }
    if (type.size != expected->size || type.alignment != expected->alignment) {
        return failure(ErrorCode::invalid_argument,
                       "{} has size {} and alignment {}, not {} and {}", type.name, expected->size,
                       expected->alignment, type.size, type.alignment);
    }
    return {};
}

Error two_types_named(std::string_view name) {
    return failure(ErrorCode::invalid_argument, "two different types are named {}", name);
}

}  // namespace

Result<void> check_identifier(std::string_view name, Dots dots) {
    if (name.size() > max_identifier_bytes) {
        return failure(ErrorCode::limit_exceeded, "the name {} has {} bytes; the limit is {}",
                       in_quotes(name), name.size(), max_identifier_bytes);
    }
    bool at_start = true;
    bool letters_fit = true;
    for (const char c : name) {
        const bool starts = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
        const bool follows = (c >= '0' && c <= '9') || (c == '.' && dots == Dots::allowed);
        letters_fit = letters_fit && (starts || (follows && !at_start));
        at_start = c == '.';
    }
    if (!letters_fit || at_start) {
        return failure(ErrorCode::invalid_argument, "{} is not a name that a schema could declare",
                       in_quotes(name));
    }
    if (name == schema_name(FieldType::handle)) {
        return failure(ErrorCode::invalid_argument, "the name {} is reserved for handle fields",
                       name);
    }
    return {};
}

Result<void> DescriptionBudget::add_members(std::size_t count) {
    members_ += count;
    if (members_ > max_description_members) {
        return failure(ErrorCode::limit_exceeded,
                       "a component has more than {} fields and enum values",
                       max_description_members);
    }
    return {};
}

Result<void> DescriptionBudget::add_bytes(std::size_t count) {
    bytes_ += count;
    if (bytes_ > max_document_bytes) {
        return failure(ErrorCode::limit_exceeded,
                       "a component has more than {} of defaults and initial values",
                       byte_size(max_document_bytes));
    }
    return {};
}

template <class Type>
Result<void> TypeChecker::claim_name(const Type& type) {
    const auto* first = std::get_if<const Type*>(types_.try_emplace(type.name, &type).first);
    if (first == nullptr || (*first != &type && difference(**first, type))) {
        return two_types_named(type.name);
    }
    return {};
}

Result<std::size_t> TypeChecker::check(const StructType& type, std::size_t depth) {
    const auto* known = heights_.find(&type);
    if (depth + (known != nullptr ? *known : 1) > max_struct_depth) {
        return failure(ErrorCode::limit_exceeded, "structs nest more than {} deep",
                       max_struct_depth);
    }
    if (known != nullptr) {
        return *known;
    }
    ECSD_TRY(check_names(type.name, names_of(type.fields)));
    if (type.fields.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "struct {} has no fields; a tag is an empty table", type.name);
    }
    std::size_t height = 1;
    for (const auto& field : type.fields) {
        const auto inner = check(type.name, field, depth + 1);
        ECSD_TRY(inner);
        height = std::max(height, *inner + 1);
        if (!field.init.empty() && field.init.size() != field.size()) {
            return failure(ErrorCode::invalid_argument, "the init of {}.{} has {} bytes, not {}",
                           type.name, field.name, field.init.size(), field.size());
        }
    }
    ECSD_TRY(check_layout(type));
    ECSD_TRY(claim_name(type));
    heights_[&type] = height;
    return height;
}

Result<std::size_t> TypeChecker::check(const std::string& owner, const Field& field,
                                       std::size_t depth) {
    ECSD_TRY(check_field_type(owner, field));
    if (!field.was.empty()) {
        ECSD_TRY(check_identifier(field.was, Dots::refused));
    }
    ECSD_TRY(budget_.add_bytes(field.init.size()));
    if (field.enumeration) {
        ECSD_TRY(check(*field.enumeration));
    }
    return field.structure ? check(*field.structure, depth) : std::size_t{0};
}

Result<void> TypeChecker::claim_table(const std::string& name,
                                      const std::vector<std::string_view>& members) {
    ECSD_TRY(check_names(name, members));
    if (!types_.try_emplace(name, std::monostate{}).second) {
        return two_types_named(name);
    }
    return {};
}

Result<void> TypeChecker::check(const EnumType& type) {
    if (!heights_.try_emplace(&type, 0U).second) {
        return {};
    }
    ECSD_TRY(check_names(type.name, names_of(type.values)));
    ECSD_TRY(check_enum(type));
    return claim_name(type);
}

Result<void> TypeChecker::check_names(const std::string& owner,
                                      const std::vector<std::string_view>& names) {
    ECSD_TRY(check_identifier(owner, Dots::allowed));
    ECSD_TRY(check_not_built_in(owner));
    ECSD_TRY(budget_.add_members(std::max<std::size_t>(names.size(), 1)));
    FlatHashSet<std::string_view> seen;
    for (const auto name : names) {
        ECSD_TRY(check_identifier(name, Dots::refused));
        if (seen.contains(name)) {
            return failure(ErrorCode::invalid_argument, "{} declares {} twice", owner, name);
        }
        seen.insert(name);
    }
    return {};
}

}  // namespace ecsd
