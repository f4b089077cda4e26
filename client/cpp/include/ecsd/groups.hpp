#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/parameter.hpp>

namespace ecsd {

/// One key or aggregate, with a value for each group.
struct GroupColumn {
    /// What follows its `as`, or else its own text.
    std::string name;
    /// Ignored for text.
    FieldType type = FieldType::boolean;
    bool is_text = false;
    /// Set when an integer holds an enum.
    std::shared_ptr<const EnumType> enumeration{};
    /// The values, end to end and not aligned.
    std::string data{};
    /// For text: value `i` lies between offsets `i` and `i + 1`.
    std::vector<std::size_t> offsets{};
    /// A byte for each group, 0 where its value is absent.
    std::vector<std::uint8_t> present{};

    bool has(std::size_t group) const { return present.at(group) != 0; }

    /// `T` is a bool, a number, an enum, `Entity`, `std::string` or `std::string_view`, or a
    /// `std::optional` of one. A number may be wider than the column's, and an enum's value may be
    /// read as its name.
    ///
    /// Throws `std::invalid_argument` if `T` cannot hold every value of the column's type. Throws
    /// `std::out_of_range` if there is no such group, or its value is absent and `T` not optional.
    template <class T>
    T at(std::size_t group) const {
        if constexpr (requires {
                          requires std::same_as<T, std::optional<typename T::value_type>>;
                      }) {
            check_type<typename T::value_type>();
            return has(group) ? T(at<typename T::value_type>(group)) : std::nullopt;
        } else {
            check_type<T>();
            if constexpr (detail::TextParameter<T>) {
                return T(text_at(group));
            } else if constexpr (std::same_as<T, Entity>) {
                Entity entity;
                std::memcpy(&entity, bytes_at(group).data(), sizeof entity);
                return entity;
            } else if constexpr (std::is_floating_point_v<T>) {
                return static_cast<T>(float_at(group));
            } else {
                return static_cast<T>(integer_at(group));
            }
        }
    }

private:
    template <class T>
    void check_type() const {
        if constexpr (detail::TextParameter<T>) {
            check_readable_as(std::nullopt);
        } else {
            check_readable_as(detail::parameter_type<T>());
        }
    }

    /// No type stands for text.
    void check_readable_as(std::optional<FieldType> wanted) const;
    std::string_view bytes_at(std::size_t group) const;
    std::string_view text_at(std::size_t group) const;
    double float_at(std::size_t group) const;
    /// Above 2^63 it wraps.
    std::int64_t integer_at(std::size_t group) const;
};

/// The result of `aggregate`, in the ascending order of its keys. It owns its values.
///
///     for (std::size_t i = 0; i < groups.size(); ++i)
///         pay(groups["guild"].at<Entity>(i), groups["gold"].at<std::int64_t>(i));
struct Groups {
    /// The keys, then the aggregates.
    std::vector<GroupColumn> columns;

    std::size_t size() const { return columns.empty() ? 0 : columns.front().present.size(); }
    bool empty() const { return size() == 0; }

    /// Throws `std::out_of_range` if no column has the name.
    const GroupColumn& operator[](std::string_view name) const;
};

/// How the server found an answer.
struct Explanation {
    /// Lines for a person. Their wording may change.
    std::vector<std::string> steps;
    /// The rows that it looked at, and those of them that passed the filter.
    std::uint64_t visited = 0;
    std::uint64_t matched = 0;
};

}  // namespace ecsd
