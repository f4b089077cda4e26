#include "support/model/model_formula.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

using Operator = Formula::Kind;

__extension__ using Whole = __int128;
__extension__ using Magnitude = unsigned __int128;

constexpr Magnitude sign_bit = Magnitude{1} << 127U;
constexpr auto most_whole = static_cast<Whole>(sign_bit - 1);
constexpr Whole least_whole = -most_whole - 1;

template <class Visit>
void for_each_part(const Formula& formula, Visit visit) {
    visit(formula);
    for (const auto& child : formula.children) {
        for_each_part(child, visit);
    }
}

Magnitude magnitude_of(Whole number) {
    return number < 0 ? Magnitude{0} - static_cast<Magnitude>(number)
                      : static_cast<Magnitude>(number);
}

Whole with_sign(Magnitude magnitude, bool is_negative) {
    if (magnitude >= sign_bit) {
        return is_negative ? least_whole : most_whole;
    }
    return is_negative ? -static_cast<Whole>(magnitude) : static_cast<Whole>(magnitude);
}

Whole combine(Operator how, Whole a, Whole b) {
    const auto x = magnitude_of(a);
    const auto y = magnitude_of(b);
    const bool signs_differ = (a < 0) != (b < 0);
    switch (how) {
        case Operator::negation:
            return with_sign(x, a > 0);
        case Operator::plus:
            return b > 0 ? std::min(a, most_whole - b) + b : std::max(a, least_whole - b) + b;
        case Operator::minus:
            return b < 0 ? std::min(a, most_whole + b) - b : std::max(a, least_whole + b) - b;
        case Operator::times:
            return with_sign(y != 0 && x > sign_bit / y ? sign_bit : x * y, signs_differ);
        case Operator::over:
            return with_sign(y != 0 ? x / y : x != 0 ? sign_bit : 0, signs_differ);
        default:
            return how == Operator::min ? std::min(a, b) : std::max(a, b);
    }
}

double combine(Operator how, double a, double b) {
    switch (how) {
        case Operator::negation:
            return -a;
        case Operator::plus:
            return a + b;
        case Operator::minus:
            return a - b;
        case Operator::times:
            return a * b;
        case Operator::over:
            return a / b;
        default:
            break;
    }
    if (std::isnan(a) || std::isnan(b)) {
        return std::isnan(a) ? b : a;
    }
    const bool is_less = a == b ? std::signbit(a) : a < b;
    return is_less == (how == Operator::min) ? a : b;
}

// A double is so much wider that rounding twice gives what rounding once would.
float combine(Operator how, float a, float b) {
    return static_cast<float>(combine(how, double{a}, double{b}));
}

template <class T>
T value_of(const Formula& formula, const Values& values) {
    if (formula.kind == Operator::field) {
        const auto* bytes = &values.at(formula.component).at(formula.field.offset);
        return visit_number(formula.field.type, [&]<class Stored>(Stored) {
            return static_cast<T>(load<Stored>(bytes));
        });
    }
    if (formula.kind != Operator::constant) {
        const auto first = value_of<T>(formula.children.front(), values);
        return combine(
            formula.kind, first,
            formula.children.size() > 1 ? value_of<T>(formula.children[1], values) : T{});
    }
    if constexpr (std::is_same_v<T, float>) {
        return std::strtof(formula.constant.c_str(), nullptr);
    } else if constexpr (std::is_same_v<T, double>) {
        return std::strtod(formula.constant.c_str(), nullptr);
    } else {
        return static_cast<Whole>(std::strtold(formula.constant.c_str(), nullptr));
    }
}

/// A long double holds a float, a double and the bounds of every field exactly.
void put(FieldType type, long double value, std::uint8_t* bytes) {
    visit_number(type, [&]<class T>(T) {
        using Range = std::numeric_limits<T>;
        if constexpr (std::is_integral_v<T>) {
            const auto bounded =
                std::clamp<long double>(std::trunc(value), Range::min(), Range::max());
            store(bytes, std::isnan(value) ? T{0} : static_cast<T>(bounded));
        } else if (!std::isnan(value)) {
            store(bytes, static_cast<T>(value));
        } else if (sizeof(T) == 4) {
            store(bytes, std::uint32_t{0x7FC0'0000});
        } else {
            store(bytes, std::uint64_t{0x7FF8'0000'0000'0000});
        }
    });
}

}  // namespace

std::set<std::uint32_t> components_in(const std::vector<Statement>& statements) {
    std::set<std::uint32_t> ids;
    for (const auto& [target, value] : statements) {
        ids.insert(target.component);
        for_each_part(value, [&](const Formula& part) {
            if (part.kind == Operator::field) {
                ids.insert(part.component);
            }
        });
    }
    return ids;
}

void carry_out(const Statement& statement, Values& values) {
    const Field& target = statement.target.field;
    bool all_float32 = target.type == FieldType::float32;
    bool all_whole = is_integer(target.type);
    bool divides = false;
    bool has_point = false;
    for_each_part(statement.value, [&](const Formula& part) {
        divides |= part.kind == Operator::over;
        if (part.kind == Operator::field) {
            all_float32 &= part.field.type == FieldType::float32;
            all_whole &= is_integer(part.field.type);
        } else if (part.kind == Operator::constant) {
            const auto number = std::strtold(part.constant.c_str(), nullptr);
            all_whole &= number == std::trunc(number) && number < 0x1p64L;
            has_point |= part.constant.find_first_of(".eE") != std::string::npos;
        }
    });
    long double result = 0;
    if (all_float32) {
        result = value_of<float>(statement.value, values);
    } else if (all_whole && !(divides && has_point)) {
        result = static_cast<long double>(value_of<Whole>(statement.value, values));
    } else {
        result = value_of<double>(statement.value, values);
    }
    put(target.type, result, &values.at(statement.target.component).at(target.offset));
}

}  // namespace ecsd::model
