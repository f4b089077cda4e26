// The order and the aggregates of docs/reference/language.md.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "support/model/model_evaluation.hpp"
#include "support/model/model_execution.hpp"
#include "types/field.hpp"

namespace ecsd::model {
namespace {

using Keys = std::vector<Scalar>;

struct KeysBefore {
    const Terms* terms;

    bool operator()(const Keys& left, const Keys& right) const {
        for (std::size_t i = 0; i < left.size(); ++i) {
            const bool descends = terms->meaning[i].descends;
            if (sorts_before(left[i], right[i], descends)) {
                return true;
            }
            if (sorts_before(right[i], left[i], descends)) {
                return false;
            }
        }
        return false;
    }
};

Scalar value_for(const Execution& execution, Entity entity, const Expression& expression) {
    const World& world = execution.world;
    return Evaluation(world, execution.planned, world.entities.at(entity)).value(expression);
}

/// Each group keeps the order that its entities had.
std::map<Keys, Handles, KeysBefore> grouped(const Execution& execution, const Handles& entities,
                                            const Terms& terms) {
    std::map<Keys, Handles, KeysBefore> groups(KeysBefore{&terms});
    for (const Entity entity : entities) {
        Keys keys;
        for (const Term& term : terms.meaning) {
            keys.push_back(value_for(execution, entity, term.value));
        }
        groups[keys].push_back(entity);
    }
    return groups;
}

FieldType type_of_column(const Expression& value) {
    using Kind = Expression::Kind;
    if (value.kind == Kind::count || value.kind == Kind::size) {
        return FieldType::uint32;
    }
    if (value.kind == Kind::least || value.kind == Kind::greatest) {
        return type_of_column(value.operands.front());
    }
    if (value.kind == Kind::sum || value.kind == Kind::average) {
        const auto summed = type_of_column(value.operands.front());
        return value.kind == Kind::average || !is_integer(summed) ? FieldType::float64
               : summed == FieldType::uint64                      ? summed
                                                                  : FieldType::int64;
    }
    if (value.sort != Sort::number || value.looks_at_entity()) {
        return value.sort == Sort::truth ? FieldType::boolean : value.field.type;
    }
    constexpr std::array by_arithmetic{FieldType::int64, FieldType::float32, FieldType::float64};
    return by_arithmetic.at(static_cast<std::size_t>(arithmetic_of({&value})));
}

struct Total {
    Scalar value;
    /// How far from it an answer may be.
    long double margin = 0;
};

/// The sum is kept exactly, as parts of which no two have a bit in the same place.
Total sum_of_reals(const std::vector<Scalar>& values) {
    std::vector<long double> parts;
    long double sizes = 0;
    long double not_finite = 0;
    for (const Scalar& each : values) {
        long double carry = std::isfinite(each.real) ? each.real : 0;
        not_finite += each.real - carry;
        sizes += std::abs(carry);
        for (long double& part : parts) {
            const auto sum = carry + part;
            part = std::abs(carry) > std::abs(part) ? part - (sum - carry) : carry - (sum - part);
            carry = sum;
        }
        std::erase(parts, 0);
        parts.push_back(carry);
    }
    long double sum = not_finite;
    for (const long double part : parts) {
        sum += part;
    }
    if (sizes > std::numeric_limits<double>::max()) {
        return {Scalar::of_real(sum), std::numeric_limits<long double>::infinity()};
    }
    // The last factor allows for the rounding of `sum` itself.
    const auto slack = static_cast<long double>(values.size()) * 0x1p-53L;
    const auto margin = (0x1p-53L * std::abs(sum) + slack * slack * sizes) * 1.01L;
    return {Scalar::of_real(sum), not_finite == 0 ? margin : 0};
}

Total sum_of_wholes(const std::vector<Scalar>& values) {
    constexpr Whole bound = Whole{1} << 96U;
    Whole sum = 0;
    for (const Scalar& each : values) {
        require(each.whole > -bound && each.whole < bound, ErrorCode::limit_exceeded);
        sum += each.whole;
    }
    return {Scalar::of_whole(sum)};
}

Total total_of(const Execution& execution, const Handles& entities, const Expression& aggregate) {
    using Kind = Expression::Kind;
    if (aggregate.operands.empty()) {
        return {Scalar::of_whole(entities.size())};
    }
    const Expression& argument = aggregate.operands.front();
    const bool counts_tests = aggregate.kind == Kind::count && argument.sort == Sort::truth;
    std::vector<Scalar> values;
    for (const Entity entity : entities) {
        auto found = value_for(execution, entity, argument);
        if (!found.is_absent() && (!counts_tests || found.whole != 0)) {
            values.push_back(std::move(found));
        }
    }
    if (aggregate.kind == Kind::count) {
        return {Scalar::of_whole(values.size())};
    }
    if (values.empty() && aggregate.kind != Kind::sum) {
        return {};
    }
    if (aggregate.kind == Kind::least || aggregate.kind == Kind::greatest) {
        return {*std::ranges::min_element(values, [&](const Scalar& left, const Scalar& right) {
            return sorts_before(left, right, aggregate.kind == Kind::greatest);
        })};
    }
    const bool is_whole = arithmetic_of({&argument}) == Arithmetic::whole;
    Total sum = is_whole ? sum_of_wholes(values) : sum_of_reals(values);
    if (aggregate.kind == Kind::sum) {
        return sum;
    }
    // The sum is rounded, and then the quotient.
    const auto count = static_cast<long double>(values.size());
    const auto average = sum.value.number() / count;
    const auto rounding = 0x1p-52L * std::abs(average) + 0x1p-1074L;
    return {Scalar::of_real(average), sum.margin / count + (std::isfinite(average) ? rounding : 0)};
}

void add_to_column(GroupColumn& column, const Total& total) {
    if (total.value.kind == Scalar::Kind::whole) {
        std::array<std::uint8_t, sizeof(std::uint64_t)> room{};
        total.value.store(column.type, room.data());
        require(Scalar::load(column.type, room.data()).whole == total.value.whole,
                ErrorCode::limit_exceeded);
    }
    column.values.push_back(total.value);
    column.margins.push_back(total.margin);
}

}  // namespace

Handles in_order(const Execution& execution, const Handles& entities, const Terms& order) {
    Handles sorted;
    for (const auto& [keys, tied] : grouped(execution, entities, order)) {
        sorted.insert(sorted.end(), tied.begin(), tied.end());
    }
    return sorted;
}

Answer run_aggregate(const Execution& execution, const Aggregate& command) {
    const Handles matches = execution.matches(command.filter);
    Answer answer;
    for (const Terms* terms : {&command.by, &command.aggregates}) {
        for (const auto& [value, descends, name] : terms->meaning) {
            execution.check(value);
            const auto& type = value.field.enumeration;
            answer.groups.push_back({name, type_of_column(value), value.sort == Sort::text,
                                     value.sort == Sort::enumeration ? type->name : ""});
        }
    }
    require(!answer.groups.empty());
    auto groups = grouped(execution, matches, command.by);
    if (command.by.meaning.empty()) {
        groups.try_emplace({});
    }
    for (const auto& [keys, entities] : groups) {
        auto column = answer.groups.begin();
        for (const Scalar& key : keys) {
            add_to_column(*column++, {key});
        }
        for (const Term& term : command.aggregates.meaning) {
            add_to_column(*column++, total_of(execution, entities, term.value));
        }
    }
    answer.count = groups.size();
    if (command.explain) {
        answer.explanation = {.matched = matches.size()};
    }
    return answer;
}

}  // namespace ecsd::model
