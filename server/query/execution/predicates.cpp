#include "query/execution/predicates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>

#include "query/kernels/lane_arithmetic.hpp"

namespace ecsd::query {
namespace {

/// Comparing up to this many bytes is part of the cost of a row.
constexpr std::size_t longest_free_text = 32;

template <class Test>
Values marks_where(const Batch& batch, Test test) {
    Values marks = Values::make(Lane::truth, batch.count);
    // Nothing else can point here, so the compiler keeps the operands' places in registers.
    std::uint8_t* __restrict const out = marks.own_marks();
    for (std::size_t i = 0; i < batch.count; ++i) {
        out[i] = batch.wants(i) && test(i) ? 1 : 0;
    }
    return marks;
}

bool holds_floats(const Values& values) {
    return values.lane == Lane::float32 || values.lane == Lane::float64;
}

bool fits_a_double(const Values& values) {
    return holds_floats(values) ||
           (values.lane == Lane::int64 && values.magnitude <= std::numeric_limits<double>::digits);
}

/// With the sign of the exact difference, or NaN.
double difference(Int128 integer, double real) {
    if (std::isnan(real) || real < -0x1p127 || real >= 0x1p127) {
        return -real;
    }
    const auto whole = static_cast<Int128>(real);
    return integer == whole ? std::trunc(real) - real : integer < whole ? -1 : 1;
}

Values compare_mixed(Comparison comparison, Values& left, Values& right, const Batch& batch) {
    const bool is_swapped = holds_floats(left);
    Values& reals = is_swapped ? left : right;
    const Values& integers = is_swapped ? right : left;
    reals = converted(std::move(reals), Lane::float64, batch.count);
    return lanes::visit_relation(comparison, [&](auto holds) {
        return marks_where(batch, [&](std::size_t i) {
            const double sign = difference(integers.integer_at(i), reals.at<double>(i));
            return holds(is_swapped ? -sign : sign, 0.0);
        });
    });
}

Values compare_numbers(Comparison comparison, Values& left, Values& right, const Batch& batch) {
    Lane lane = left.lane;
    if (holds_floats(left) != holds_floats(right)) {
        (holds_floats(left) ? right : left).measure(batch.count);
    }
    if (lane == Lane::truth) {
        lane = Lane::int64;
    } else if (lane != right.lane && fits_a_double(left) && fits_a_double(right)) {
        lane = Lane::float64;
    } else if (holds_floats(left) != holds_floats(right)) {
        return compare_mixed(comparison, left, right, batch);
    } else if (lane != right.lane) {
        lane = Lane::int128;
    }
    left = converted(std::move(left), lane, batch.count);
    right = converted(std::move(right), lane, batch.count);
    Values marks = Values::make(Lane::truth, batch.count);
    comparison_kernel(best_instructions(), lane, comparison)(
        {marks.own_part(0), left.data, right.data, 1, left.step, right.step, batch.count});
    return marks;
}

Values test_texts(const Node& node, const Values& left, const Values& right, const Batch& batch,
                  world::Budget& work) {
    const auto where = [&](auto holds) {
        return marks_where(batch, [&](std::size_t i) {
            const auto text = left.at<std::string_view>(i);
            const auto other = right.at<std::string_view>(i);
            if (const auto shared = std::min(text.size(), other.size());
                shared > longest_free_text) {
                work.spend(shared / text_bytes_per_step);
            }
            return holds(text, other);
        });
    };
    if (node.op == Op::compare) {
        return lanes::visit_relation(node.comparison, where);
    }
    return where(
        [](std::string_view text, std::string_view start) { return text.starts_with(start); });
}

// Adding zero turns -0 into 0.
Values test_membership(const expressions::ValueSet& set, const Values& values, const Batch& batch,
                       world::Budget& work) {
    const auto where = [&](auto number_at) {
        return marks_where(batch, [&](std::size_t i) {
            return set.numbers.contains(expressions::bits_of(number_at(i)));
        });
    };
    switch (values.lane) {
        case Lane::int64:
        case Lane::int128:
            return where([&](std::size_t i) { return values.integer_at(i); });
        case Lane::float32:
            return where([&](std::size_t i) { return values.at<float>(i) + 0.0F; });
        case Lane::float64:
            return where([&](std::size_t i) { return values.at<double>(i) + 0.0; });
        case Lane::truth:
            return where([&](std::size_t i) { return values.at<std::uint8_t>(i); });
        case Lane::text:
            break;
    }
    return marks_where(batch, [&](std::size_t i) {
        const auto text = values.at<std::string_view>(i);
        work.spend(text.size() / text_bytes_per_step);
        return set.texts.contains(text);
    });
}

Values combine(Op op, std::span<Values> operands, std::size_t count) {
    Values result = as_marks(std::move(operands.front()), count);
    std::uint8_t* const marks = result.own_marks();
    if (op == Op::negation) {
        std::transform(marks, marks + count, marks, std::logical_not{});
        return result;
    }
    const Values other = as_marks(std::move(operands.back()), count);
    if (op == Op::both) {
        keep_marks(marks, other.own_marks(), count);
    } else {
        std::transform(marks, marks + count, other.own_marks(), marks, std::bit_or<std::uint8_t>{});
    }
    return result;
}

}  // namespace

Values predicate(const Node& node, std::span<Values> operands, const Batch& batch,
                 world::Budget& work) {
    if (node.op == Op::both || node.op == Op::either || node.op == Op::negation) {
        return combine(node.op, operands, batch.count);
    }
    Values& left = operands.front();
    Values& right = operands.back();
    Values marks = node.op == Op::one_of
                       ? test_membership(node.get<expressions::ValueSet>(), left, batch, work)
                   : left.lane == Lane::text ? test_texts(node, left, right, batch, work)
                                             : compare_numbers(node.comparison, left, right, batch);
    for (const Values& operand : operands) {
        keep_marks(marks.own_marks(), operand.present, batch.count);
    }
    return marks;
}

}  // namespace ecsd::query
