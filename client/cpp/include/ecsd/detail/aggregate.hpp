#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ecsd/detail/arity.hpp>

// What the compiler can tell of a struct with no constructors and no private members.

namespace ecsd::detail {

// Each of these converts to one sort of element, to find out what an aggregate can be made from.
// The private conversions keep the compiler from trying an element's own first member instead.
// With clang, deleted ones would not.

struct AnyElement {
    template <class Element>
    operator Element() const;
};

struct AnyUnion {
    template <class Element>
        requires std::is_union_v<Element>
    operator Element() const;

private:
    template <class Element>
    operator Element() const;
};

template <class T, bool Empty>
struct AnyBase {
    template <class Element>
        requires(std::is_base_of_v<Element, T> && !std::is_same_v<Element, T> &&
                 std::is_empty_v<Element> == Empty)
    operator Element() const;

private:
    template <class Element>
    operator Element() const;
};

/// Bases and members together.
template <class T, std::size_t Known = 0>
constexpr std::size_t count_elements() {
    if constexpr (Known < max_aggregate_members) {
        if constexpr (Arity<Known + 1>::template is_reached<T>) {
            return count_elements<T, Known + 1>();
        }
    }
    return Known;
}

template <class T, class Sort>
constexpr std::size_t count_elements_like() {
    return []<std::size_t... Before>(std::index_sequence<Before...>) {
        return (std::size_t{Arity<Before>::template is_followed_by<T, Sort>} + ... + 0);
    }(std::make_index_sequence<count_elements<T>()>{});
}

/// A structured binding would call its `get`, and so not show its members.
template <class T>
concept TupleLike = requires { std::tuple_size<T>{}; };

template <class T>
concept Aggregate = std::is_class_v<T> && std::is_aggregate_v<T> && !TupleLike<T> &&
                    !Arity<count_elements<T>()>::template is_followed_by<T, AnyElement>;

/// Such as `struct Position : Vec3 {};`.
template <class T>
concept OnlyBase =
    Aggregate<T> && count_elements<T>() == 1 && count_elements_like<T, AnyBase<T, false>>() == 1;

template <class T>
inline constexpr std::size_t member_count =
    count_elements<T>() - count_elements_like<T, AnyBase<T, true>>();

template <class T>
constexpr auto member_addresses(const T& object) {
    return Arity<member_count<T>>::addresses(object);
}

/// Room for a `T` that is never made, so that its members have addresses and no initialiser runs.
template <class T>
union Unmade {
    char nothing = 0;
    T object;

    // NOLINTNEXTLINE(modernize-use-equals-default): `T` could make that deleted.
    constexpr Unmade() noexcept {}
};

template <class T>
inline const Unmade<T> unmade{};

/// Before release 18, clang takes a member's address as a template argument only inside a struct.
template <class Member>
struct AddressOf {
    Member* address;
};

/// It ends with the name of the enumerator that `Value` is, or of the member that it points at.
template <class Type, Type Value>
constexpr const char* signature_with() {
    return __PRETTY_FUNCTION__;
}

template <class T, std::size_t Index>
using MemberType =
    std::remove_cvref_t<decltype(*std::get<Index>(member_addresses(unmade<T>.object)))>;

template <class T, std::size_t Index>
constexpr auto member_address() {
    const auto* address = std::get<Index>(member_addresses(unmade<T>.object));
    return AddressOf<std::remove_pointer_t<decltype(address)>>{address};
}

template <class T, std::size_t Index>
concept Addressable = requires {
    signature_with<decltype(member_address<T, Index>()), member_address<T, Index>()>();
};

template <class T, std::size_t... Index>
constexpr bool all_addressable(std::index_sequence<Index...> /*members*/) {
    return (Addressable<T, Index> && ...);
}

/// An aggregate whose members can be taken one by one.
template <class T>
concept Decomposable =
    Aggregate<T> && member_count<T> != 0 && count_elements_like<T, AnyBase<T, false>>() == 0 &&
    count_elements_like<T, AnyUnion>() == 0 &&
    all_addressable<T>(std::make_index_sequence<member_count<T>>{});

template <class T, std::size_t Index>
inline constexpr const char* member_signature =
    signature_with<decltype(member_address<T, Index>()), member_address<T, Index>()>();

template <class T, std::size_t Index>
std::size_t member_offset() {
    return reinterpret_cast<std::uintptr_t>(member_address<T, Index>().address) -
           reinterpret_cast<std::uintptr_t>(&unmade<T>);
}

}  // namespace ecsd::detail
