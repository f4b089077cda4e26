#include "expressions/typing/blanks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "expressions/typing/intervals.hpp"
#include "expressions/typing/literals.hpp"
#include "types/field.hpp"
#include "types/parameters.hpp"

namespace ecsd::expressions {
namespace {

bool is_an_integer(Exact number) {
    return std::abs(number) < 0x1p127L && number == std::trunc(number);
}

bool is_value_of(const EnumType& type, Exact number) {
    const bool is_unsigned = type.underlying == FieldType::uint64;
    return number >= (is_unsigned ? 0 : -0x1p63L) && number < (is_unsigned ? 0x1p64L : 0x1p63L) &&
           enum_allows(type, static_cast<std::int64_t>(static_cast<Int128>(number)));
}

/// Fills one blank.
class Filler {
public:
    Filler(const Blank& blank, Expression& expression, const Passage& passage, const Scope& scope)
        : blank_(blank),
          node_(expression[blank.node]),
          type_(node_.op == Op::one_of   ? expression[blank.node - 1].type
                : node_.op == Op::within ? type_of(node_.stored)
                                         : node_.type),
          passage_(passage),
          scope_(scope) {}

    Result<void> fill() {
        for (const Syntax& syntax : blank_.literals) {
            const Parameter* parameter = syntax.kind == Syntax::Kind::parameter
                                             ? find_parameter(scope_.parameters, syntax.text)
                                             : nullptr;
            const auto taken =
                parameter != nullptr
                    ? take(*parameter)
                    : take(Literal{syntax.kind == Syntax::Kind::word ? Literal::Kind::word
                                                                     : Literal::Kind::text,
                                   syntax.text});
            if (!taken) {
                return passage_.at(syntax.span, parameter != nullptr
                                                    ? at_place("$" + syntax.text, taken.error())
                                                    : taken.error());
            }
        }
        if (node_.op == Op::one_of) {
            node_.detail = std::make_shared<const Detail>(std::move(set_));
        } else if (node_.op == Op::per_target) {
            node_.detail = std::make_shared<const Detail>(std::move(each_));
        }
        return {};
    }

private:
    Result<void> take(const Parameter& parameter) {
        scope_.pay(parameter.data.size() + parameter.offsets.size());
        const bool takes_many =
            parameter.is_list && (node_.op == Op::one_of || node_.op == Op::per_target);
        if (!takes_many) {
            return take(one_value_of(parameter));
        }
        const auto count = value_count(parameter);
        listed_ += count;
        if (node_.op == Op::per_target) {
            each_.reserve(count);
        } else if (listed_ > max_list_values) {
            return failure(ErrorCode::limit_exceeded, "the list has {} values; the limit is {}",
                           listed_, max_list_values);
        } else if (type_ != Type::text) {
            set_.numbers.reserve(listed_);
        }
        for (std::size_t i = 0; i < count; ++i) {
            if (const auto taken = take(Literal::of(parameter, i)); !taken) {
                return at_place(fmt::format("value {}", i), taken.error());
            }
        }
        return {};
    }

    /// `null`, as typed, is the null handle unless an entity has that name.
    Literal one_value_of(const Parameter& parameter) const {
        const bool is_as_typed =
            parameter.as_typed &&
            (type_ == Type::text || (type_ == Type::handle && (parameter.as_typed != "null" ||
                                                               scope_.entity_by_name("null"))));
        if (is_as_typed) {
            return {Literal::Kind::text, *parameter.as_typed};
        }
        return blank_.part < value_count(parameter) ? Literal::of(parameter, blank_.part)
                                                    : Literal{};
    }

    Result<void> take(const Literal& literal) {
        if (type_ == Type::text) {
            return take_text(literal);
        }
        if (type_ == Type::handle) {
            const auto entity = literal.as_handle(scope_);
            ECSD_TRY(entity);
            const auto stored = std::bit_cast<std::uint64_t>(*entity);
            keep(node_.op == Op::within ? Bits{stored, stored}
                                        : bits_of(Int128{handle_number(*entity)}));
            return {};
        }
        const auto number = literal.as_number(blank_.sort, type_);
        ECSD_TRY(number);
        return take_number(*number);
    }

    Result<void> take_text(const Literal& literal) {
        const auto text = literal.as_text();
        ECSD_TRY(text);
        if (node_.op == Op::one_of) {
            set_.texts.insert(std::string(*text));
        } else {
            node_.detail = std::make_shared<const Detail>(std::string(*text));
        }
        return {};
    }

    Result<void> take_number(Exact number) {
        constexpr ErrorCode bad = ErrorCode::invalid_expression;
        const bool is_float = type_ == Type::float32 || type_ == Type::float64;
        if (node_.op == Op::within) {
            if (std::isnan(number)) {
                return failure(bad, "nothing equals NaN; to find one, write x != x");
            }
            set_interval(node_, node_.comparison, number);
            return {};
        }
        if (node_.op == Op::one_of) {
            if (is_float ? std::isnan(number) : !is_an_integer(number)) {
                return {};
            }
            number = number == 0 ? 0 : number;
        } else if (const auto& type = blank_.sort.enumeration;
                   type &&
                   (!is_an_integer(number) || (blank_.is_stored && !is_value_of(*type, number)))) {
            return failure(bad, "{} is not a value of {}", static_cast<double>(number), type->name);
        }
        keep(type_ == Type::float32   ? bits_of(static_cast<float>(number))
             : type_ == Type::float64 ? bits_of(static_cast<double>(number))
                                      : bits_of(static_cast<Int128>(number)));
        return {};
    }

    void keep(const Bits& bits) {
        if (node_.op == Op::one_of) {
            set_.numbers.insert(bits);
        } else if (node_.op == Op::per_target) {
            each_.push_back(bits);
        } else {
            node_.bits = bits;
        }
    }

    const Blank& blank_;
    Node& node_;
    Type type_;
    const Passage& passage_;
    const Scope& scope_;
    ValueSet set_;
    std::size_t listed_ = 0;
    std::vector<Bits> each_;
};

}  // namespace

bool Blank::varies() const {
    return sort.kind == Sort::Kind::handle ||
           std::ranges::count(literals, Syntax::Kind::parameter, &Syntax::kind) > 0;
}

Result<void> Blank::fill(Expression& expression, const Passage& passage, const Scope& scope) const {
    return Filler(*this, expression, passage, scope).fill();
}

}  // namespace ecsd::expressions
