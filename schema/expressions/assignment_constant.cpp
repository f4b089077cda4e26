#include "expressions/assignment_constant.hpp"

#include <charconv>
#include <string>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "expressions/expression_lexer.hpp"
#include "types/field.hpp"

namespace ecsd {
namespace {

template <class T>
Result<std::uint64_t> float_bits(std::string_view decimal, FieldType type) {
    T number{};
    if (!parse_whole(decimal, number)) {
        return failure(ErrorCode::invalid_expression,
                       "{} is out of range for {}, in which this assignment is computed",
                       in_quotes(decimal), schema_name(type));
    }
    std::uint64_t bits = 0;
    store(&bits, number);
    return bits;
}

}  // namespace

bool is_decimal(std::string_view text) {
    double number = 0;
    return starts_like_a_number(text) &&
           std::from_chars(text.data(), text.data() + text.size(), number).ptr ==
               text.data() + text.size();
}

std::optional<std::uint64_t> whole_number(std::string_view decimal) {
    constexpr std::int64_t most_digits = 20;
    std::string digits(decimal.substr(0, decimal.find_first_of("eE")));
    auto exponent_text = decimal.substr(std::min(digits.size() + 1, decimal.size()));
    exponent_text.remove_prefix(exponent_text.starts_with('+') ? 1 : 0);

    const auto point = std::min(digits.find('.'), digits.size());
    digits.erase(point, 1);
    const auto first = digits.find_first_not_of('0');
    if (first == std::string::npos) {
        return 0;
    }
    digits = digits.substr(first, digits.find_last_not_of('0') + 1 - first);

    std::int32_t exponent = 0;
    if (!exponent_text.empty() && !parse_whole(exponent_text, exponent)) {
        return std::nullopt;
    }
    const auto length = static_cast<std::int64_t>(point - first) + exponent;
    if (length < std::ssize(digits) || length > most_digits) {
        return std::nullopt;
    }
    digits.resize(length, '0');
    std::uint64_t number = 0;
    return parse_whole(digits, number) ? std::optional{number} : std::nullopt;
}

Result<std::uint64_t> constant_bits(std::string_view decimal, Arithmetic arithmetic) {
    switch (arithmetic) {
        case Arithmetic::float32:
            return float_bits<float>(decimal, FieldType::float32);
        case Arithmetic::float64:
            return float_bits<double>(decimal, FieldType::float64);
        default:
            return whole_number(decimal).value();
    }
}

}  // namespace ecsd
