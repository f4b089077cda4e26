#include "expressions/expression_constant.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <type_traits>

#include "base/entity_name.hpp"
#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

/// Holds every value of every field exactly.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

constexpr Exact infinity = std::numeric_limits<Exact>::infinity();

template <class T>
Interval closed_interval(T low, T high, bool outside) {
    Interval interval{.outside = outside};
    store(&interval.low, low);
    store(&interval.high, high);
    return interval;
}

/// The nearest value of `T`, range aside, at or beyond `bound` in a direction. With `strict`,
/// not at it.
template <class T>
Exact nearest(Exact bound, Exact direction, bool strict) {
    if constexpr (std::is_floating_point_v<T>) {
        if (strict && bound == direction) {
            return std::numeric_limits<Exact>::quiet_NaN();
        }
        return strict ? std::nextafter(static_cast<T>(bound), static_cast<T>(direction)) : bound;
    } else if (direction > 0) {
        return strict ? std::floor(bound) + 1 : std::ceil(bound);
    } else {
        return strict ? std::ceil(bound) - 1 : std::floor(bound);
    }
}

template <class T>
Interval interval_of(Comparison comparison, Exact constant) {
    using enum Comparison;
    Exact low = -infinity;
    Exact high = infinity;
    if (comparison != less && comparison != less_equal) {
        low = nearest<T>(constant, infinity, comparison == greater);
    }
    if (comparison != greater && comparison != greater_equal) {
        high = nearest<T>(constant, -infinity, comparison == less);
    }
    if constexpr (std::is_integral_v<T>) {
        low = std::max<Exact>(low, std::numeric_limits<T>::min());
        high = std::min<Exact>(high, std::numeric_limits<T>::max());
    }
    return low <= high
               ? closed_interval(static_cast<T>(low), static_cast<T>(high), comparison == not_equal)
               : closed_interval(T{1}, T{0}, comparison == not_equal);
}

/// A constant for a float is rounded as a stored value was, so that `x == 0.1` can hold.
template <class T>
Result<Exact> parse_number(std::string_view text, const Field& field) {
    const auto digits = text.substr(text.starts_with('+') ? 1 : 0);
    std::conditional_t<std::is_floating_point_v<T>, T, Exact> number{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) {
        return failure(ErrorCode::invalid_expression, "{} is a number, and {} is not", field.name,
                       in_quotes(text));
    }
    if (error != std::errc{}) {
        return failure(ErrorCode::invalid_expression,
                       "{} is out of range for {}, which is of type {}", in_quotes(text),
                       field.name, type_name(field));
    }
    if (std::isnan(number)) {
        return failure(ErrorCode::invalid_expression,
                       "nothing equals NaN; to find one, write {0} != {0}", field.name);
    }
    return Exact{number};
}

/// As in JSON, bit flags may list any number of names.
Result<Exact> parse_enum(std::string_view text, const EnumType& type) {
    std::int64_t value = 0;
    for (const auto name :
         type.bit_flags ? split(text, flag_separators) : std::vector{trimmed(text)}) {
        const auto part = find_enum_value(type, without_namespace(name));
        ECSD_TRY(part);
        value |= *part;
    }
    return type.underlying == FieldType::uint64
               ? static_cast<Exact>(static_cast<std::uint64_t>(value))
               : static_cast<Exact>(value);
}

Result<Exact> parse_boolean(std::string_view text, const Field& field) {
    if (equal_ignoring_case(text, "true") || text == "1") {
        return Exact{1};
    }
    if (equal_ignoring_case(text, "false") || text == "0") {
        return Exact{0};
    }
    return failure(ErrorCode::invalid_expression, "{} is true or false, never {}", field.name,
                   in_quotes(text));
}

Result<Entity> parse_handle(const Token& token, const Field& field, const EntityByName& by_name) {
    if (const auto entity = parse_entity(token.text)) {
        return *entity;
    }
    if (token.kind == Token::Kind::quoted && !looks_like_handle(token.text)) {
        return by_name(token.text);
    }
    if (equal_ignoring_case(token.text, "null")) {
        return Entity{};
    }
    return failure(ErrorCode::invalid_expression,
                   "{} is a handle, and {} is not; write 12v3, null or a name in quotes",
                   field.name, in_quotes(token.text));
}

}  // namespace

Result<Interval> interval_for(const Field& field, Comparison comparison, const Token& constant,
                              const EntityByName& entity_by_name) {
    if (field.type == FieldType::handle) {
        const auto entity = parse_handle(constant, field, entity_by_name);
        ECSD_TRY(entity);
        const auto bits = std::bit_cast<std::uint64_t>(*entity);
        return closed_interval(bits, bits, comparison == Comparison::not_equal);
    }
    return visit_number(field.type, [&]<class T>(T) -> Result<Interval> {
        Result<Exact> number = Exact{};
        if (field.type == FieldType::boolean) {
            number = parse_boolean(constant.text, field);
        } else if (field.enumeration && !starts_like_a_number(constant.text)) {
            number = parse_enum(constant.text, *field.enumeration);
        } else {
            number = parse_number<T>(constant.text, field);
        }
        ECSD_TRY(number);
        return interval_of<T>(comparison, *number);
    });
}

}  // namespace ecsd
