#include "query/execution/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "query/kernels/magnitude.hpp"
#include "world/scattered_rows.hpp"

namespace ecsd::query {
namespace {

/// The same values, or one part of them, with no storage and none absent.
Values view_of(const Values& values) {
    return {values.lane, values.width, values.magnitude,
            values.data, values.step,  values.part_step};
}

Values view_of(const Values& values, std::size_t part) {
    return {values.lane, 1, values.magnitude, values.part(part), values.step};
}

bool has_zero(const Values& integers, std::size_t count) {
    bool found = false;
    for (std::size_t part = 0; part < integers.width; ++part) {
        const Values numbers = view_of(integers, part);
        for (std::size_t i = 0; i < (integers.step == 0 ? 1 : count); ++i) {
            found |= numbers.at<std::int64_t>(i) == 0;
        }
    }
    return found;
}

/// Brings integers into one lane. Returns the greatest of their magnitudes.
unsigned align_lanes(std::span<Values> operands, std::size_t count, bool must_widen = false) {
    must_widen = must_widen || std::ranges::count(operands, Lane::int128, &Values::lane) > 0;
    unsigned magnitude = 0;
    for (Values& operand : operands) {
        magnitude = std::max(magnitude, operand.magnitude);
        if (must_widen) {
            operand = converted(std::move(operand), Lane::int128, count);
        }
    }
    return magnitude;
}

Values operate(Op op, Values left, Values right, std::size_t count) {
    std::array operands{std::move(left), std::move(right)};
    return query::operate(op, operands, count);
}

/// The products are added from the first to the last.
Values dot(const Values& left, const Values& right, std::size_t count) {
    Values sum = operate(Op::multiply, view_of(left, 0), view_of(right, 0), count);
    for (std::size_t part = 1; part < left.width; ++part) {
        sum =
            operate(Op::add, std::move(sum),
                    operate(Op::multiply, view_of(left, part), view_of(right, part), count), count);
    }
    return sum;
}

Values length(const Values& vectors, std::size_t count) {
    Values squared = dot(vectors, vectors, count);
    return query::operate(Op::sqrt, {&squared, 1}, count);
}

Values normalize(const Values& vectors, std::size_t count) {
    const Values lengths = length(vectors, count);
    Values result = operate(Op::divide, view_of(vectors), view_of(lengths), count);
    for (std::size_t i = 0; i < count; ++i) {
        const bool is_zero =
            lengths.lane == Lane::float32 ? lengths.at<float>(i) == 0 : lengths.at<double>(i) == 0;
        for (std::size_t part = 0; is_zero && part < result.width; ++part) {
            std::memset(result.own_part(part) + i * result.step, 0, result.step);
        }
    }
    return result;
}

Values joined(std::span<Values> parts, std::size_t count) {
    const auto magnitude = align_lanes(parts, count);
    Values result = Values::make(parts[0].lane, count, static_cast<std::uint8_t>(parts.size()));
    result.magnitude = magnitude;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        world::copy_strided(result.own_part(part), result.step, parts[part].data, parts[part].step,
                            result.step, count);
    }
    return result;
}

}  // namespace

Values operate(Op op, std::span<Values> operands, std::size_t count) {
    for (Values& operand : operands) {
        operand.measure(count);
    }
    const Values& left = operands.front();
    const Values& right = operands.back();
    const auto magnitude = magnitude_after(op, left.magnitude, right.magnitude);
    const bool is_narrow = left.lane == Lane::int64 && right.lane == Lane::int64;
    align_lanes(operands, count,
                is_narrow &&
                    (magnitude > most_narrow_bits || (op == Op::divide && has_zero(right, count))));

    Values result = Values::make(left.lane, count, std::max(left.width, right.width));
    result.magnitude = magnitude;
    const Kernel kernel = operator_kernel(best_instructions(), result.lane, op);
    for (std::size_t part = 0; part < result.width; ++part) {
        kernel({result.own_part(part), left.part(part), right.part(part), result.step, left.step,
                right.step, count});
    }
    for (Values& operand : operands) {
        result.inherit_absence(operand, count);
    }
    return result;
}

Values geometry(Op op, std::span<Values> operands, std::size_t count) {
    Values result = op == Op::vector   ? joined(operands, count)
                    : op == Op::dot    ? dot(operands[0], operands[1], count)
                    : op == Op::length ? length(operands[0], count)
                                       : normalize(operands[0], count);
    for (Values& operand : operands) {
        result.inherit_absence(operand, count);
    }
    return result;
}

// Both branches have been computed, which nothing can tell: no operator fails.
Values choose(std::span<Values> operands, std::size_t count) {
    const Values tests = as_marks(std::move(operands[0]), count);
    const auto branches = operands.subspan(1);
    const auto magnitude = align_lanes(branches, count);
    const auto branch_of = [&](std::size_t row) -> const Values& {
        return branches[1 - tests.own_marks()[row]];
    };
    Values result =
        Values::make(branches[0].lane, count, std::max(branches[0].width, branches[1].width));
    result.magnitude = magnitude;
    world::with_known_size(result.step, [&](auto size) {
        for (std::size_t part = 0; part < result.width; ++part) {
            for (std::size_t i = 0; i < count; ++i) {
                const Values& branch = branch_of(i);
                std::memcpy(result.own_part(part) + i * size, branch.part(part) + i * branch.step,
                            size);
            }
        }
    });
    if (branches[0].present != nullptr || branches[1].present != nullptr) {
        std::uint8_t* const present = result.make_presence(count);
        for (std::size_t i = 0; i < count; ++i) {
            present[i] = branch_of(i).has(i) ? 1 : 0;
        }
    }
    return result;
}

}  // namespace ecsd::query
