#include "expressions/typing/literals.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/name_match.hpp"
#include "base/text.hpp"
#include "expressions/syntax/lexer.hpp"
#include "spelling/entity_name.hpp"
#include "types/field.hpp"
#include "types/parameters.hpp"

namespace ecsd::expressions {
namespace {

constexpr ErrorCode bad_literal = ErrorCode::invalid_expression;

std::string_view without_sign(std::string_view word) {
    return word.substr(word.find_first_of("+-") == 0 ? 1 : 0);
}

bool is_whole_decimal(std::string_view decimal) {
    constexpr std::int64_t most_digits = 20;
    std::string digits(decimal.substr(0, decimal.find_first_of("eE")));
    auto exponent_text = decimal.substr(std::min(digits.size() + 1, decimal.size()));
    exponent_text.remove_prefix(exponent_text.starts_with('+') ? 1 : 0);

    const auto point = std::min(digits.find('.'), digits.size());
    digits.erase(point, 1);
    const auto first = digits.find_first_not_of('0');
    if (first == std::string::npos) {
        return true;
    }
    digits = digits.substr(first, digits.find_last_not_of('0') + 1 - first);

    std::int32_t exponent = 0;
    if (!exponent_text.empty() && !parse_whole(exponent_text, exponent)) {
        return false;
    }
    const auto length = static_cast<std::int64_t>(point - first) + exponent;
    if (length < std::ssize(digits) || length > most_digits) {
        return false;
    }
    digits.resize(length, '0');
    std::uint64_t number = 0;
    return parse_whole(digits, number);
}

std::string shown(const Literal& literal) {
    switch (literal.kind) {
        case Literal::Kind::word:
        case Literal::Kind::text:
            return in_quotes(literal.text);
        case Literal::Kind::number:
            return fmt::format("{}", static_cast<double>(literal.number));
        case Literal::Kind::truth:
            return literal.number != 0 ? "true" : "false";
        case Literal::Kind::handle:
            break;
    }
    return literal.entity ? to_string(literal.entity) : "null";
}

Error is_not(const Literal& literal, const Sort& sort, std::string_view advice = {}) {
    return failure(bad_literal, "expected {}, but found {}{}", sort.phrase(), shown(literal),
                   advice);
}

Error out_of_range(const Literal& literal, Type type) {
    return failure(bad_literal, "{} is out of range for {}", shown(literal),
                   type == Type::float32   ? "float"
                   : type == Type::float64 ? "double"
                                           : "any number");
}

template <class T>
Result<Exact> number_in(const Literal& literal, Type type) {
    if (literal.kind == Literal::Kind::number) {
        const auto rounded = static_cast<T>(literal.number);
        if (std::isinf(rounded) && !std::isinf(literal.number)) {
            return out_of_range(literal, type);
        }
        return Exact{rounded};
    }
    const auto digits = literal.text.substr(literal.text.starts_with('+') ? 1 : 0);
    T number{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) {
        return is_not(literal, {});
    }
    return error == std::errc{} ? Result<Exact>{number} : out_of_range(literal, type);
}

/// As in JSON, bit flags may list any number of names.
Result<Exact> enum_value(std::string_view text, const EnumType& type) {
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

Result<Exact> truth_value(const Literal& literal) {
    const bool has_number =
        literal.kind == Literal::Kind::truth || literal.kind == Literal::Kind::number;
    for (const bool value : {false, true}) {
        if (has_number ? literal.number == static_cast<Exact>(value)
                       : equal_ignoring_case(literal.text, value ? "true" : "false") ||
                             literal.text == (value ? "1" : "0")) {
            return static_cast<Exact>(value);
        }
    }
    return is_not(literal, {Sort::Kind::truth});
}

}  // namespace

Wholeness wholeness_of(std::string_view word) {
    word = without_sign(word);
    if (!starts_like_a_number(word) || !is_whole_decimal(word)) {
        return Wholeness::fraction;
    }
    return word.find_first_of(".eE") == std::string_view::npos ? Wholeness::plain_digits
                                                               : Wholeness::whole;
}

Wholeness wholeness_of(const Parameter& parameter) {
    if (parameter.is_text || !is_float(parameter.type)) {
        return Wholeness::plain_digits;
    }
    if (parameter.is_list) {
        return Wholeness::fraction;
    }
    const auto number = static_cast<double>(Literal::of(parameter, 0).number);
    return std::abs(number) < 0x1p64 && number == std::trunc(number) ? Wholeness::whole
                                                                     : Wholeness::fraction;
}

bool is_number_word(std::string_view word) {
    word = without_sign(word);
    double number = 0;
    return names_a_number(word) ||
           (starts_like_a_number(word) &&
            std::from_chars(word.data(), word.data() + word.size(), number).ptr ==
                word.data() + word.size());
}

Literal Literal::of(const Parameter& parameter, std::size_t index) {
    const auto bytes = value_at(parameter, index);
    if (parameter.is_text) {
        return {Kind::text, bytes};
    }
    if (parameter.type == FieldType::handle) {
        return {.kind = Kind::handle, .entity = load<Entity>(bytes.data())};
    }
    if (parameter.type == FieldType::boolean) {
        return {.kind = Kind::truth, .number = static_cast<Exact>(bytes.front() != 0)};
    }
    return {.kind = Kind::number, .number = visit_number(parameter.type, [&]<class T>(T) {
                                      return static_cast<Exact>(load<T>(bytes.data()));
                                  })};
}

Result<Exact> Literal::as_number(const Sort& sort, Type type) const {
    if (sort.kind == Sort::Kind::truth) {
        return truth_value(*this);
    }
    if (kind == Kind::truth || kind == Kind::handle) {
        return is_not(*this, sort);
    }
    if (sort.enumeration && kind != Kind::number && !starts_like_a_number(text)) {
        return enum_value(text, *sort.enumeration);
    }
    return type == Type::float32   ? number_in<float>(*this, type)
           : type == Type::float64 ? number_in<double>(*this, type)
                                   : number_in<Exact>(*this, type);
}

Result<Entity> Literal::as_handle(const Scope& scope) const {
    const auto handle = kind == Kind::handle ? entity : parse_entity(text);
    if (handle && is_pending(*handle)) {
        if (handle->slot >= scope.planned.size()) {
            return failure(bad_literal, "this is pending entity {}, but the request spawns {}",
                           handle->slot, scope.planned.size());
        }
        return scope.planned[handle->slot];
    }
    if (handle) {
        return *handle;
    }
    if (kind == Kind::text && !looks_like_handle(text)) {
        return scope.entity_by_name(text);
    }
    if (kind == Kind::word && equal_ignoring_case(text, "null")) {
        return Entity{};
    }
    return is_not(*this, {Sort::Kind::handle}, "; write 12v3, null or a name in quotes");
}

Result<std::string_view> Literal::as_text() const {
    if (kind != Kind::text) {
        return is_not(*this, {Sort::Kind::text}, kind == Kind::word ? "; put it in quotes" : "");
    }
    return text;
}

}  // namespace ecsd::expressions
