#include <algorithm>
#include <bit>
#include <string_view>
#include <variant>

#include <ecsd/flat_hash_map.hpp>
#include <ecsd/flat_hash_set.hpp>

#include "description.hpp"
#include "failure.hpp"
#include "field.hpp"
#include "protocol_limits.hpp"
#include "text.hpp"

namespace ecsd {
namespace {

enum class Dots : std::uint8_t { allowed, refused };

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

/// Types are compared, and hashed, by their names.
Result<void> check_not_built_in(std::string_view name) {
    for (std::uint8_t type = 0; FieldType{type} < FieldType::handle; ++type) {
        if (name == schema_name(FieldType{type})) {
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
        previous = &value;
    }
    return {};
}

Result<void> check_field_type(const StructType& owner, const Field& field) {
    if (field.type > FieldType::structure ||
        (field.type == FieldType::structure) != (field.structure != nullptr) ||
        (field.enumeration && (field.structure || field.enumeration->underlying != field.type))) {
        return failure(ErrorCode::invalid_argument,
                       "the type of {}.{} is unknown, or contradicts its struct or enum",
                       owner.name, field.name);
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

/// Visits each type once, however many fields share it.
class TypeChecker {
public:
    /// Returns how many structs deep `type` is.
    Result<std::size_t> check(const StructType& type, std::size_t depth) {
        const auto* known = heights_.find(&type);
        if (depth + (known != nullptr ? *known : 1) > max_struct_depth) {
            return failure(ErrorCode::limit_exceeded, "structs nest more than {} deep",
                           max_struct_depth);
        }
        if (known != nullptr) {
            return *known;
        }
        ECSD_TRY(check_names(type.name, type.fields));
        if (type.fields.empty()) {
            return failure(ErrorCode::invalid_argument,
                           "struct {} has no fields; a tag is an empty table", type.name);
        }
        std::size_t height = 1;
        for (const auto& field : type.fields) {
            ECSD_TRY(check_field_type(type, field));
            if (field.structure) {
                const auto inner = check(*field.structure, depth + 1);
                ECSD_TRY(inner);
                height = std::max(height, *inner + 1);
            } else if (field.enumeration) {
                ECSD_TRY(check(*field.enumeration));
            }
        }
        ECSD_TRY(check_layout(type));
        ECSD_TRY(claim_name(type));
        heights_[&type] = height;
        return height;
    }

private:
    Result<void> check(const EnumType& type) {
        if (!heights_.try_emplace(&type, 0U).second) {
            return {};
        }
        ECSD_TRY(check_names(type.name, type.values));
        ECSD_TRY(check_enum(type));
        return claim_name(type);
    }

    template <class Member>
    Result<void> check_names(const std::string& owner, const std::vector<Member>& members) {
        ECSD_TRY(check_identifier(owner, Dots::allowed));
        ECSD_TRY(check_not_built_in(owner));
        members_ += members.size();
        if (members_ > max_description_members) {
            return failure(ErrorCode::limit_exceeded,
                           "with {}, a component has more than {} fields and enum values", owner,
                           max_description_members);
        }
        FlatHashSet<std::string_view> names;
        for (const auto& member : members) {
            ECSD_TRY(check_identifier(member.name, Dots::refused));
            if (names.contains(member.name)) {
                return failure(ErrorCode::invalid_argument, "{} declares {} twice", owner,
                               member.name);
            }
            names.insert(member.name);
        }
        return {};
    }

    template <class Type>
    Result<void> claim_name(const Type& type) {
        const auto* first = std::get_if<const Type*>(types_.try_emplace(type.name, &type).first);
        if (first == nullptr || (*first != &type && difference(**first, type))) {
            return failure(ErrorCode::invalid_argument, "two different types are named {}",
                           type.name);
        }
        return {};
    }

    FlatHashMap<const void*, std::size_t> heights_;
    FlatHashMap<std::string_view, std::variant<const StructType*, const EnumType*>> types_;
    std::size_t members_ = 0;
};

}  // namespace

Result<void> check_description(const Component& component) {
    ECSD_TRY(check_identifier(component.name, Dots::allowed));
    switch (component.kind) {
        case ComponentKind::tag:
            if (component.layout) {
                return failure(ErrorCode::invalid_argument,
                               "{} is a tag, so it cannot have a struct", component.name);
            }
            return {};
        case ComponentKind::value:
            if (!component.layout || component.layout->name != component.name) {
                return failure(ErrorCode::invalid_argument, "{} needs a struct of the same name",
                               component.name);
            }
            ECSD_TRY(TypeChecker{}.check(*component.layout, 0));
            return {};
    }
    return failure(ErrorCode::unsupported_feature, "{} is of an unknown kind of component",
                   component.name);
}

}  // namespace ecsd
