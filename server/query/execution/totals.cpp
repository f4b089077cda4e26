#include "query/execution/totals.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <cstring>
#include <utility>

#include "query/execution/evaluator.hpp"
#include "query/kernels/magnitude.hpp"
#include "query/planner/needs.hpp"
#include "world/vector_code.hpp"

namespace ecsd::query {
namespace {

/// A world has under 2^31 entities, so in whatever order these are added, they fit 128 bits.
constexpr Int128 summand_bound = Int128{1} << 96;

struct FloatSum {
    double sum;
    double lost;

    /// Knuth's two-sum, which finds the rounding error of an addition exactly.
    void add(double number) {
        const double next = sum + number;
        const double taken = next - sum;
        lost += (sum - (next - taken)) + (number - taken);
        sum = next;
    }

    double value() const { return std::isfinite(sum) && std::isfinite(lost) ? sum + lost : sum; }
};

/// Adds up the `int64`s whose marks are 1, each raised by 2^63. Their upper and lower halves are
/// summed apart, four at a time, so that nothing overflows.
ECSD_VECTOR_CODE Int128 raised_sum(const std::byte* integers, const std::uint8_t* marks,
                                   std::size_t count) noexcept {
    using Four [[gnu::vector_size(4 * sizeof(std::uint64_t))]] = std::uint64_t;
    constexpr std::uint64_t raise = std::uint64_t{1} << 63U;
    Four wrapped{};
    Four uppers{};
    std::size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        Four numbers;
        std::memcpy(&numbers, integers + i * sizeof raise, sizeof numbers);
        const Four own_marks =
            load<std::uint32_t>(marks + i) & Four{1, 1U << 8U, 1U << 16U, 1U << 24U};
        numbers = own_marks == 0 ? Four{} : numbers ^ raise;
        wrapped += numbers;
        uppers += numbers >> 32U;
    }
    Int128 sum = 0;
    for (int lane = 0; lane < 4; ++lane) {
        sum += (Int128{uppers[lane]} << 32) + (wrapped[lane] - (uppers[lane] << 32U));
    }
    for (; i < count; ++i) {
        sum += marks[i] != 0 ? load<std::uint64_t>(integers + i * sizeof raise) ^ raise : 0;
    }
    return sum;
}

Key key_of(double number) {
    const Bits bits = expressions::bits_of(number);
    return Key::at(
        as_keys(Values::of_constants(Type::float64, &bits, 1, 1, true), Direction::ascending, 1),
        0);
}

}  // namespace

void Totals::make_room(std::size_t count) {
    counts_.resize(count + 1);
    low_.resize(root_.op == Op::count ? 0 : count + 1);
    high_.resize(low_.size());
}

void Totals::add(const Setting& setting, const Batch& batch, const GroupNumbers* groups) {
    const std::size_t count = batch.count;
    setting.work.spend(count * (1 + cost_of(argument_)));
    Values values = argument_.empty() ? Values{} : evaluate(setting, argument_, batch);
    const bool counts_truths =
        root_.op == Op::count && !argument_.empty() && values.lane == Lane::truth;
    if (counts_truths) {
        values = as_marks(std::move(values), count);
    } else if (is_extreme()) {
        values = as_keys(std::move(values), direction(), count);
    } else if (values.lane == Lane::float32) {
        values = converted(std::move(values), Lane::float64, count);
    }
    const std::uint8_t* const counted = counts_truths ? values.own_marks() : values.present;

    GroupNumbers own_groups;
    if (groups == nullptr) {
        Marks marks;
        std::memset(marks.data(), 1, count);
        keep_marks(marks.data(), batch.wanted, count);
        keep_marks(marks.data(), counted, count);
        if (add_to_one_group(values, marks.data(), count)) {
            return;
        }
        std::copy_n(marks.begin(), count, own_groups.begin());
    } else if (counted != nullptr) {
        for (std::size_t i = 0; i < count; ++i) {
            own_groups[i] = (*groups)[i] * counted[i];
        }
    }
    const std::uint32_t* const numbers =
        groups == nullptr || counted != nullptr ? own_groups.data() : groups->data();

    if (root_.op == Op::count || root_.op == Op::average) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; ++i) {
            ++counts_[numbers[i]];
        }
    }
    if (is_extreme()) {
        add_extremes(values, numbers, count, setting.work);
    } else if (root_.op != Op::count && values.lane == Lane::float64) {
        add_floats(values, numbers, count);
    } else if (root_.op != Op::count) {
        add_integers(values, numbers, count);
    }
}

// The total can then stay in registers. False if there is no such loop for these values.
bool Totals::add_to_one_group(const Values& values, const std::uint8_t* marks, std::size_t count) {
    const auto marked = count_marks(marks, count);
    if (is_extreme()) {
        const auto so_far = total_of<Int128>(1);
        if (values.lane != Lane::int64 || magnitude_of(so_far) > 64) {
            return false;
        }
        const std::int64_t flip = root_.op == Op::least ? 0 : -1;
        auto best = counts_[1] > 0 ? static_cast<std::int64_t>(so_far) ^ flip : INT64_MAX;
        for (std::size_t i = 0; i < count; ++i) {
            best = std::min(best, marks[i] != 0 ? values.at<std::int64_t>(i) ^ flip : INT64_MAX);
        }
        set_total(1, Int128{best ^ flip});
    } else if (root_.op != Op::count && values.lane == Lane::float64) {
        auto sum = total_of<FloatSum>(1);
        for (std::size_t i = 0; i < count; ++i) {
            sum.add(std::bit_cast<double>(values.at<std::uint64_t>(i) & -std::uint64_t{marks[i]}));
        }
        set_total(1, sum);
    } else if (root_.op != Op::count) {
        if (values.lane != Lane::int64 || values.step != sizeof(std::int64_t)) {
            return false;
        }
        set_total(1, total_of<Int128>(1) + raised_sum(values.data, marks, count) -
                         (Int128{marked} << 63));
    }
    counts_[1] += marked;
    return true;
}

void Totals::add_integers(const Values& values, const std::uint32_t* groups, std::size_t count) {
    if (values.lane == Lane::int64) {
        std::uint64_t* const low = low_.data();
        const std::byte* next = values.data;
        const std::size_t step = values.step;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; ++i) {
            const auto number = load<std::int64_t>(next + i * step);
            const auto low_half = load<std::uint64_t>(&number);
            const std::uint64_t sum = low[groups[i]] += low_half;
            // A carry and a negative number's own high half cancel out.
            if ((sum < low_half) != (number < 0)) [[unlikely]] {
                high_[groups[i]] += number < 0 ? UINT64_MAX : 1;
            }
        }
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        const auto number = values.at<Int128>(i);
        const bool is_safe = number > -summand_bound && number < summand_bound;
        has_overflowed_ |= !is_safe && groups[i] != 0;
        set_total(groups[i], total_of<Int128>(groups[i]) + (is_safe ? number : 0));
    }
}

void Totals::add_floats(const Values& values, const std::uint32_t* groups, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        auto sum = total_of<FloatSum>(groups[i]);
        sum.add(values.at<double>(i));
        set_total(groups[i], sum);
    }
}

void Totals::add_extremes(const Values& keys, const std::uint32_t* groups, std::size_t count,
                          world::Budget& work) {
    const KeyOrder order{root_.type == Type::text, direction()};
    for (std::size_t i = 0; i < count; ++i) {
        const Key key = Key::at(keys, i);
        if (groups[i] != 0 && std::is_lt(order(key, result(groups[i]), work))) {
            set_total(groups[i], key.bits);
            counts_[groups[i]] = 1;
        }
    }
}

Key Totals::result(std::uint32_t group) const {
    const auto count = counts_[group];
    if (root_.op == Op::count) {
        return {{count, 0}, true};
    }
    if (is_extreme()) {
        return {total_of<Bits>(group), count > 0};
    }
    const bool has_integers = argument_.back().type == Type::integer;
    if (root_.op == Op::sum && has_integers) {
        return {total_of<Bits>(group), true};
    }
    const double sum = has_integers ? static_cast<double>(total_of<Int128>(group))
                                    : total_of<FloatSum>(group).value();
    if (root_.op == Op::sum) {
        return key_of(sum);
    }
    return count > 0 ? key_of(sum / count) : Key{};
}

}  // namespace ecsd::query
