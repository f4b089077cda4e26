#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>

namespace ecsd::detail {

template <class T>
concept PlainParameter =
    (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, Entity>) && sizeof(T) <= 8;

template <class T>
concept TextParameter = std::convertible_to<const T&, std::string_view>;

template <class T>
concept VectorParameter = std::is_arithmetic_v<typename T::value_type> &&
                          std::same_as<T, std::array<typename T::value_type, T{}.size()>>;

template <class T, class Item = std::ranges::range_value_t<const T>>
concept ListParameter =
    !TextParameter<T> && (PlainParameter<Item> || TextParameter<Item> || VectorParameter<Item>);

template <PlainParameter T>
constexpr FieldType parameter_type() {
    using enum FieldType;
    if constexpr (std::same_as<T, Entity>) {
        return handle;
    } else if constexpr (std::is_enum_v<T>) {
        return parameter_type<std::underlying_type_t<T>>();
    } else if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == sizeof(float) ? float32 : float64;
    } else if constexpr (std::same_as<T, bool>) {
        return boolean;
    } else {
        constexpr std::array by_size = std::is_signed_v<T>
                                           ? std::array{int8, int16, int32, int64}
                                           : std::array{uint8, uint16, uint32, uint64};
        return by_size[std::countr_zero(sizeof(T))];
    }
}

}  // namespace ecsd::detail

namespace ecsd {

/// What `$name` stands for in an expression: `{"email", email}`, `{"dt", 0.016}`, `{"ids", ids}`.
/// It keeps a copy of its value, which is never parsed as an expression.
struct Parameter {
    Parameter() = default;

    /// A number, a bool, an enum's value or a handle.
    template <detail::PlainParameter T>
    Parameter(std::string its_name, T value) : name(std::move(its_name)) {
        describe<T>();
        add(value);
    }

    /// Text, or the name of an entity or of an enum's value.
    Parameter(std::string its_name, std::string_view text)
        : name(std::move(its_name)), is_text(true), data(text) {}

    /// A range of any of those, or of vectors as `std::array`s.
    template <detail::ListParameter T>
    Parameter(std::string its_name, const T& list) : name(std::move(its_name)), is_list(true) {
        using Item = std::ranges::range_value_t<const T>;
        describe<Item>();
        for (const Item& item : list) {
            add(item);
        }
    }

    /// A list in braces: `{"spot", {at.x, at.y, at.z}}`. Without this, two texts in braces would be
    /// taken for the ends of one.
    template <class Item>
        requires detail::ListParameter<std::span<const Item>>
    Parameter(std::string its_name, std::initializer_list<Item> list)
        : Parameter(std::move(its_name), std::span<const Item>(list)) {}

    std::string name;
    /// Ignored for text.
    FieldType type = FieldType::boolean;
    bool is_text = false;
    bool is_list = false;
    /// For a list of vectors: how many numbers each has.
    std::uint32_t width = 1;
    /// The values' bytes, end to end.
    std::string data;
    /// For a list of texts: where each starts, and where the last ends.
    std::vector<std::uint32_t> offsets;
    /// What a person typed, if the value was read from that as JSON. It takes the value's place
    /// where one text or one entity is expected.
    std::optional<std::string> as_typed;

    friend bool operator==(const Parameter&, const Parameter&) = default;

private:
    template <class T>
    void describe() {
        if constexpr (detail::PlainParameter<T>) {
            type = detail::parameter_type<T>();
        } else if constexpr (detail::TextParameter<T>) {
            is_text = true;
            offsets = {0};
        } else {
            type = detail::parameter_type<typename T::value_type>();
            width = std::tuple_size_v<T>;
        }
    }

    template <class T>
    void add(const T& value) {
        if constexpr (detail::TextParameter<T>) {
            data += std::string_view{value};
            offsets.push_back(static_cast<std::uint32_t>(data.size()));
        } else {
            data.append(reinterpret_cast<const char*>(&value), sizeof value);
        }
    }
};

using Parameters = std::vector<Parameter>;

}  // namespace ecsd
