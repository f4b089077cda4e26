#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <ecsd/component.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// The type's name in a schema: `bool`, `ubyte`, `float`, `ecsd_types.Handle`. Empty if it is
/// unknown.
std::string_view schema_name(FieldType type);

/// The field's type as a schema writes it: `int`, `game.Faction`, `[ubyte:4]`.
std::string type_name(const Field& field);

constexpr bool is_integer(FieldType type) {
    using enum FieldType;
    return type == int8 || type == uint8 || type == int16 || type == uint16 || type == int32 ||
           type == uint32 || type == int64 || type == uint64;
}

constexpr bool is_float(FieldType type) {
    return type == FieldType::float32 || type == FieldType::float64;
}

/// A boolean or a number, as an enum is too.
constexpr bool is_primitive(FieldType type) {
    return type == FieldType::boolean || is_integer(type) || is_float(type);
}

/// An integer or a float that is not an enum, or an array of them.
inline bool is_number(const Field& field) {
    return !field.enumeration && (is_integer(field.type) || is_float(field.type));
}

/// Holds every value of every field exactly, wherever the programs run. Clients also run where it
/// is only a `double`, as on Apple's processors, so they must not rely on that.
using Exact = long double;

/// Calls `visitor(T{})` with the C++ type of a number. A boolean counts as `std::uint8_t`.
template <class Visitor>
decltype(auto) visit_number(FieldType type, Visitor&& visitor) {
    switch (type) {
        case FieldType::boolean:
        case FieldType::uint8:
            return visitor(std::uint8_t{});
        case FieldType::int8:
            return visitor(std::int8_t{});
        case FieldType::int16:
            return visitor(std::int16_t{});
        case FieldType::uint16:
            return visitor(std::uint16_t{});
        case FieldType::int32:
            return visitor(std::int32_t{});
        case FieldType::uint32:
            return visitor(std::uint32_t{});
        case FieldType::int64:
            return visitor(std::int64_t{});
        case FieldType::uint64:
            return visitor(std::uint64_t{});
        case FieldType::float32:
            return visitor(float{});
        case FieldType::float64:
            return visitor(double{});
        default:
            broken_invariant("the field is a number");
    }
}

/// One number, boolean or enum, for a message.
std::string scalar_text(const Field& field, const std::byte* bytes);

/// Reads an integer of any width, in the form of `EnumValue::value`.
std::int64_t load_integer(FieldType type, const std::byte* bytes);

Exact load_exact(FieldType type, const std::byte* bytes);

/// A value component as one field at offset 0, so that whole values and parts share their code.
Field whole_value(const Component& component);

/// The index of a struct's field, by `match_name`. The error lists the fields.
Result<std::size_t> find_field(const StructType& type, std::string_view name);

/// Follows a path such as `min.x` or `percent[2]`; an empty one gives the whole value. The
/// result's offset counts from the start of the component, and its name is the path, spelled as
/// the schema does. Only a value component has such parts.
Result<Field> follow_path(const Component& component, std::string_view path);

/// Any of these may stand between the names of bit flags.
inline constexpr std::string_view flag_separators = " ,|";

/// The value with this name, by `match_name`. The error lists the values.
Result<std::int64_t> find_enum_value(const EnumType& type, std::string_view name);

/// The order of an enum's values, in which those that wrapped come last.
inline bool enum_value_less(const EnumType& type, std::int64_t left, std::int64_t right) {
    return type.underlying == FieldType::uint64
               ? static_cast<std::uint64_t>(left) < static_cast<std::uint64_t>(right)
               : left < right;
}

/// The declared value equal to `value`, or null.
const EnumValue* enum_value_of(const EnumType& type, std::int64_t value);

/// Whether a field may hold `value`: a declared value, a mix of declared flags, or zero, which is
/// what an omitted field holds.
bool enum_allows(const EnumType& type, std::int64_t value);

}  // namespace ecsd
