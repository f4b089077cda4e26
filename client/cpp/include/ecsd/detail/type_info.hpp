#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include <ecsd/component.hpp>
#include <ecsd/component_name.hpp>
#include <ecsd/detail/generated_table.hpp>
#include <ecsd/detail/reflection.hpp>
#include <ecsd/entity.hpp>

namespace ecsd::detail {

/// The library's way into the private parts of its public types.
struct Access;

/// An empty struct, or a table that flatc generated. It stands for any component but a struct, or
/// for a template.
template <class T>
concept Marker = std::is_empty_v<T> || GeneratedTable<T>;

template <class T>
concept ValueType = std::is_class_v<T> && std::is_trivially_copyable_v<T> && !Marker<T>;

using VerifyTable = bool (*)(std::span<const std::byte>);

/// What the compiler knows of a component, an element or a field. Its address identifies the type.
struct TypeInfo {
    std::string (*name)();
    /// `structure` for any class but `Entity`.
    FieldType type;
    /// 0 for a marker.
    std::uint32_t size;
    std::uint32_t alignment;
    /// These give null for a type without reflection tables.
    std::shared_ptr<const StructType> (*reflect)();
    std::shared_ptr<const DocumentType> (*reflect_table)();
    /// Null unless it is a generated table.
    VerifyTable verify;
};

/// Turns the signature of `name_of<T>` into a schema name.
std::string name_in_signature(std::string_view signature);

template <class T>
std::string name_of() {
    if constexpr (!component_name<T>.empty()) {
        return std::string(component_name<T>);
    } else if constexpr (requires { T::GetFullyQualifiedName(); }) {
        return T::GetFullyQualifiedName();
    } else {
        return name_in_signature(__PRETTY_FUNCTION__);
    }
}

template <class T>
constexpr FieldType field_type_of() {
    using enum FieldType;
    if constexpr (std::is_enum_v<T>) {
        return field_type_of<std::underlying_type_t<T>>();
    } else if constexpr (std::same_as<T, bool>) {
        return boolean;
    } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
        return std::same_as<T, float> ? float32 : float64;
    } else if constexpr (std::signed_integral<T>) {
        return sizeof(T) == 1 ? int8 : sizeof(T) == 2 ? int16 : sizeof(T) == 4 ? int32 : int64;
    } else if constexpr (std::unsigned_integral<T>) {
        return sizeof(T) == 1 ? uint8 : sizeof(T) == 2 ? uint16 : sizeof(T) == 4 ? uint32 : uint64;
    } else {
        static_assert(Marker<T> || ValueType<T>, "a component is a trivially copyable struct");
        return std::same_as<T, Entity> ? handle : structure;
    }
}

template <class T>
constexpr VerifyTable verifier_of() {
    if constexpr (GeneratedTable<T>) {
        return &verify_table<T>;
    } else {
        return nullptr;
    }
}

template <class T>
inline constexpr TypeInfo type_info{&name_of<T>,     field_type_of<T>(), Marker<T> ? 0 : sizeof(T),
                                    alignof(T),      &reflect<T>,        &reflect_table<T>,
                                    verifier_of<T>()};

}  // namespace ecsd::detail
