// The parts of Composer that make constants and parameters.

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <type_traits>
#include <utility>

#include "support/model/model_evaluation.hpp"
#include "support/model/random/composer.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

/// The first few are what most values are, and keep arithmetic among the integers.
constexpr std::array number_texts{"1",
                                  "2",
                                  "3",
                                  "0",
                                  "-1",
                                  "100",
                                  "127",
                                  "255",
                                  "-129",
                                  "65535",
                                  "2.0",
                                  "1e2",
                                  "-0.0",
                                  "0.5",
                                  ".016",
                                  "2.5",
                                  "0.1",
                                  "-1.5",
                                  "1e-42",
                                  "inf",
                                  "-Infinity",
                                  "2147483647",
                                  "4294967296",
                                  "1.5E+20",
                                  "9007199254740993",
                                  "-9223372036854775808",
                                  "18446744073709551615"};

Expression::Wholeness wholeness_of(long double number, bool has_plain_digits) {
    using enum Expression::Wholeness;
    return number != std::trunc(number) || std::abs(number) >= 0x1p64L ? fraction
           : has_plain_digits                                          ? plain_digits
                                                                       : whole;
}

template <class T>
T any_number(test::Random& random) {
    using Range = std::numeric_limits<T>;
    if (!random.one_in(3)) {
        return static_cast<T>(random.below(6) - (std::is_signed_v<T> ? 2 : 0));
    }
    if constexpr (std::is_floating_point_v<T>) {
        return random.pick(std::array{T(0.1), T(2.5), T(-0.0), T(1e15), Range::denorm_min(),
                                      -Range::infinity(), Range::quiet_NaN()});
    } else {
        return random.pick(std::array{Range::min(), Range::max(), T(Range::max() / 2 + 1)});
    }
}

}  // namespace

Expression Composer::constant_like(const Expression& other, Lists lists) {
    if (targets_ && lists == Lists::per_target && other.sort != Sort::text && random_.one_in(3)) {
        auto each = parameter_like(other, targets_);
        each.kind = Kind::per_target;
        return each;
    }
    return random_.one_in(3) ? parameter_like(other, std::nullopt) : written_constant(other);
}

Expression Composer::written_constant(const Expression& other) {
    Expression result{.kind = Kind::constant, .sort = other.sort, .binding = primary};
    result.field = other.field;
    Constant& given = result.constants.emplace_back();
    std::string& text = result.text;
    const auto in_quotes = [&](const std::string& inner) {
        const char quote = random_.one_in(2) ? '"' : '\'';
        return quote + inner + quote;
    };
    if (other.sort == Sort::number) {
        const auto choices = random_.one_in(2) ? 5 : number_texts.size();
        text = given.digits = number_texts.at(random_.below(choices));
        // So an assignment that is repeated for x, y and z may differ in one place.
        if (random_.one_in(20) && shift_ == 2U) {
            text = given.digits = "7";
        }
        given.value = Scalar::of_real(std::strtold(text.c_str(), nullptr));
        result.wholeness =
            wholeness_of(given.value.real, text.find_first_of(".eE") == std::string::npos);
        text.insert(0, !is_update_ && text[0] != '-' && random_.one_in(10) ? "+" : "");
    } else if (other.sort == Sort::enumeration) {
        const EnumType& type = *other.field.enumeration;
        const EnumValue& declared = random_.pick(type.values);
        const std::string& name = declared.name;
        const auto value = declared.value;
        given.value = Scalar::of_whole(value);
        text = random_.pick(
            std::array{name, type.name + '.' + name, in_quotes(name), std::to_string(value)});
    } else if (other.sort == Sort::truth) {
        given.value = Scalar::of_whole(random_.below(2));
        text = given.value.whole == 1 ? "true" : "False";
    } else if (other.sort == Sort::text) {
        given.value = Scalar::of_text(random_.one_in(3) ? choose_.any_name() : choose_.any_text());
        text = in_quotes(given.value.text);
    } else if (!choose_.world.names.empty() && random_.one_in(3)) {
        given.name = choose_.used_name();
        text = in_quotes(given.name);
    } else {
        const Entity entity = random_.one_in(4) ? choose_.bad_entity() : choose_.live_entity();
        given.value = Scalar::of_handle(entity);
        text = entity == Entity{} ? "null" : to_string(entity);
    }
    return result;
}

Entity Composer::any_entity() {
    return choose_.planned > 0 && random_.one_in(4) ? pending_entity(random_.below(choose_.planned))
           : random_.one_in(4)                      ? choose_.bad_entity()
                                                    : choose_.live_entity();
}

template <class T, class Draw>
void Composer::give(Expression& parameter, std::optional<std::size_t> count, Draw draw) {
    std::vector<T> values;
    for (std::size_t i = 0; i < count.value_or(1); ++i) {
        // Many draws would nearly always hold a blunder, so a long list repeats a few.
        const T drawn = i < 12 ? static_cast<T>(draw()) : T{values[random_.below(12U)]};
        values.push_back(drawn);
        Constant& given = parameter.constants.emplace_back();
        if constexpr (std::is_same_v<T, std::string>) {
            given.value = Scalar::of_text(drawn);
            given.name = parameter.sort == Sort::handle ? drawn : "";
        } else if constexpr (std::is_same_v<T, Entity>) {
            given.value = Scalar::of_handle(drawn);
        } else if constexpr (std::is_integral_v<T>) {
            given.value = Scalar::of_whole(drawn);
        } else {
            given.value = Scalar::of_real(drawn);
        }
    }
    if constexpr (std::is_floating_point_v<T>) {
        parameter.wholeness =
            count ? Expression::Wholeness::fraction : wholeness_of(values.front(), false);
    }
    const auto name = choose_.new_parameter_name();
    parameters.push_back(count ? Parameter(name, values) : Parameter(name, T{values.front()}));
    parameter.text = '$' + name;
}

Expression Composer::parameter_like(const Expression& other, std::optional<std::size_t> count) {
    Expression result{.kind = Kind::constant, .sort = other.sort, .binding = primary};
    result.field = other.field;
    if (other.sort == Sort::number) {
        using enum FieldType;
        const auto type = random_.pick(std::array{uint8, int32, int64, uint64, float32, float64});
        visit_number(type, [&]<class T>(T) {
            give<T>(result, count, [&] { return any_number<T>(random_); });
        });
    } else if (other.sort == Sort::enumeration) {
        const auto& declared = other.field.enumeration->values;
        give<std::int64_t>(result, count, [&] { return random_.pick(declared).value; });
    } else if (other.sort == Sort::truth) {
        give<bool>(result, count, [&] { return random_.one_in(2); });
    } else if (other.sort == Sort::text) {
        give<std::string>(result, count, [&] {
            return random_.one_in(3) ? choose_.any_name() : choose_.any_text();
        });
    } else if (!choose_.world.names.empty() && random_.one_in(4)) {
        give<std::string>(result, count, [&] { return choose_.used_name(); });
    } else {
        give<Entity>(result, count, [&] { return any_entity(); });
    }
    return result;
}

Expression Composer::stored_constant(const Expression& read) {
    const auto& entities = choose_.world.entities;
    const bool is_plain = (read.kind == Kind::field || read.kind == Kind::text) &&
                          read.through.empty() && read.sort != Sort::truth;
    const auto owner = is_plain ? entities.find(choose_.owner_of(read.component)) : entities.end();
    const Scalar stored = owner != entities.end()
                              ? Evaluation(choose_.world, {}, owner->second).value(read)
                              : Scalar{};
    if (stored.is_absent() || stored.is_nan() || read.sort == Sort::enumeration) {
        return written_constant(read);
    }
    Expression result{.kind = Kind::constant, .sort = read.sort, .binding = primary};
    result.field = read.field;
    if (read.sort == Sort::text) {
        give<std::string>(result, std::nullopt, [&] { return stored.text; });
    } else if (read.sort == Sort::handle) {
        give<Entity>(result, std::nullopt, [&] { return stored.handle(); });
    } else {
        visit_number(read.field.type, [&]<class T>(T) {
            give<T>(result, std::nullopt, [&] { return static_cast<T>(stored.number()); });
        });
    }
    return result;
}

}  // namespace ecsd::model
