#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/component_name.hpp>
#include <ecsd/detail/aggregate.hpp>
#include <ecsd/detail/generated_table.hpp>
#include <ecsd/detail/reflection.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/unchecked_layout.hpp>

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

struct TypeInfo;

/// A member of a plain struct, or the base that is all of one.
struct PlainMember {
    /// From `signature_with`. Null for a base.
    const char* signature;
    std::size_t offset;
    /// The items of an array, over all its dimensions, or 0 for a single value.
    std::size_t length;
    /// Null for a type that no schema has, such as a pointer.
    const TypeInfo* type;
};

/// What the compiler knows of a component, an element or a field. Its address identifies the type.
struct TypeInfo {
    /// Its component's name, and its own as C++ spells it.
    std::string (*name)();
    std::string (*cpp_name)();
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
    /// None unless it is a plain struct that the compiler can take apart.
    std::vector<PlainMember> (*members)();
    /// For an enum: `signature_with` each value from 0.
    std::span<const char* const> enumerators;
    /// The program has said so, with `unchecked_layout`.
    bool unchecked;
};

template <class T>
const TypeInfo& info_of();

/// The name that a `signature_with` ends with. Empty for a value that is no enumerator.
std::string_view last_name_in(std::string_view signature);

/// The `T` in a function's signature, without the scopes that a program cannot write.
std::string name_in_signature(std::string_view signature, std::string_view separator);

template <class T>
std::string cpp_name_of() {
    return name_in_signature(__PRETTY_FUNCTION__, "::");
}

template <class T>
std::string name_of() {
    if constexpr (!component_name<T>.empty()) {
        return std::string(component_name<T>);
    } else if constexpr (requires { T::GetFullyQualifiedName(); }) {
        return T::GetFullyQualifiedName();
    } else {
        return name_in_signature(__PRETTY_FUNCTION__, ".");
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

template <class Member>
struct Items {
    using Type = Member;
    static constexpr std::size_t length = 0;
};

template <class Item, std::size_t Length>
struct Items<std::array<Item, Length>> {
    using Type = typename Items<Item>::Type;
    static constexpr std::size_t length = Length * sizeof(Item) / sizeof(Type);
};

template <class Item, std::size_t Length>
struct Items<Item[Length]> : Items<std::array<Item, Length>> {};

template <class T, std::size_t Index>
PlainMember plain_member() {
    using Held = Items<MemberType<T, Index>>;
    using Item = std::remove_cv_t<typename Held::Type>;
    PlainMember member{member_signature<T, Index>, member_offset<T, Index>(), Held::length,
                       nullptr};
    if constexpr (ValueType<Item> ||
                  ((std::is_arithmetic_v<Item> || std::is_enum_v<Item>) &&
                   sizeof(Item) <= sizeof(double) && !std::same_as<Item, long double>)) {
        member.type = &info_of<Item>();
    }
    return member;
}

/// Initialises the base of a `T`, and so learns its type.
template <class T>
struct BaseFinder {
    const TypeInfo*& found;

    template <class Base>
        requires(std::is_base_of_v<Base, T> && !std::same_as<Base, T>)
    operator Base() const {
        found = &info_of<Base>();
        return std::bit_cast<Base>(std::array<std::byte, sizeof(Base)>{});
    }
};

// Nothing more is asked of an unchecked type, since that might not compile.
template <class T>
concept CheckedThroughBase = ValueType<T> && !unchecked_layout<T> && OnlyBase<T>;

template <class T>
concept CheckedByMember = ValueType<T> && !unchecked_layout<T> && Decomposable<T>;

template <class T>
std::vector<PlainMember> members_of() {
    if constexpr (CheckedThroughBase<T>) {
        const TypeInfo* base = nullptr;
        (void)T{BaseFinder<T>{base}};
        return {{nullptr, 0, 0, base}};
    } else if constexpr (CheckedByMember<T>) {
        return []<std::size_t... Index>(std::index_sequence<Index...>) {
            return std::vector<PlainMember>{plain_member<T, Index>()...};
        }(std::make_index_sequence<member_count<T>>{});
    } else {
        return {};
    }
}

/// The compiler names only the values that it is asked about. These fit any underlying type.
inline constexpr std::size_t checked_enumerators = 128;

/// Only an enum with a stated underlying type may hold values beyond its enumerators.
template <class T>
concept FixedEnum = std::is_enum_v<T> && !std::same_as<std::underlying_type_t<T>, bool> &&
                    requires { T{std::underlying_type_t<T>{}}; };

template <class T, std::size_t... Value>
inline constexpr std::array enumerator_signatures{signature_with<T, static_cast<T>(Value)>()...};

template <class T>
constexpr std::span<const char* const> enumerators_of() {
    if constexpr (FixedEnum<T> && !std::same_as<T, std::byte> && !unchecked_layout<T>) {
        return []<std::size_t... Value>(std::index_sequence<Value...>) {
            return std::span<const char* const>(enumerator_signatures<T, Value...>);
        }(std::make_index_sequence<checked_enumerators>{});
    } else {
        return {};
    }
}

template <class T>
inline constexpr TypeInfo type_info{.name = &name_of<T>,
                                    .cpp_name = &cpp_name_of<T>,
                                    .type = field_type_of<T>(),
                                    .size = Marker<T> ? 0 : sizeof(T),
                                    .alignment = alignof(T),
                                    .reflect = &reflect<T>,
                                    .reflect_table = &reflect_table<T>,
                                    .verify = verifier_of<T>(),
                                    .members = &members_of<T>,
                                    .enumerators = enumerators_of<T>(),
                                    .unchecked = unchecked_layout<T>};

template <class T>
const TypeInfo& info_of() {
    return type_info<T>;
}

}  // namespace ecsd::detail
