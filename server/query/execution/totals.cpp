#include "query/execution/totals.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstring>
#include <utility>

#include "query/execution/evaluator.hpp"
#include "query/planner/needs.hpp"
#include "world/vector_code.hpp"

namespace ecsd::query {
namespace {

/// A world has under 2^31 entities, so in whatever order these are added, they fit 128 bits.
constexpr Int128 summand_bound = Int128{1} << 96;
/// A whole batch of these fits 64.
constexpr unsigned most_batched_bits = 53;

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

ECSD_VECTOR_CODE std::int64_t sum_marked(const std::byte* integers, const std::uint8_t* marks,
                                         std::size_t count) noexcept {
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
        sum += load<std::int64_t>(integers + i * sizeof sum) & -std::int64_t{marks[i]};
    }
    return sum;
}

void add_to(Bits& sum, Int128 number) {
    store(sum.data(), load<Int128>(sum.data()) + number);
}

Key key_of(double number) {
    const Bits bits = expressions::bits_of(number);
    return Key::at(
        as_keys(Values::of_constants(Type::float64, &bits, 1, 1, true), Direction::ascending, 1),
        0);
}

}  // namespace

void Totals::add(const Setting& setting, const Batch& batch, const GroupNumbers* groups) {
    const std::size_t count = batch.count;
    setting.work.spend(count * (1 + cost_of(argument_)));
    Values values = argument_.empty() ? Values{} : evaluate(setting, argument_, batch);
    const std::uint8_t* counted = values.present;
    if (root_.op == Op::count && !argument_.empty() && values.lane == Lane::truth) {
        values = as_marks(std::move(values), count);
        counted = values.own_marks();
    }

    GroupNumbers own_groups;
    if (groups == nullptr) {
        Marks marks;
        std::memset(marks.data(), 1, count);
        keep_marks(marks.data(), batch.wanted, count);
        keep_marks(marks.data(), counted, count);
        if (add_at_once(values, marks.data(), count)) {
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

    if (root_.op == Op::count) {
        Total* const totals = totals_.data();
        for (std::size_t i = 0; i < count; ++i) {
            ++totals[numbers[i]].count;
        }
    } else if (root_.op == Op::least || root_.op == Op::greatest) {
        add_extremes(std::move(values), numbers, count, setting.work);
    } else if (argument_.back().type == Type::integer) {
        add_integers(values, numbers, count);
    } else {
        add_floats(converted(std::move(values), Lane::float64, count), numbers, count);
    }
}

// The usual aggregates of one group take a vectorised loop. False for any other.
bool Totals::add_at_once(const Values& values, const std::uint8_t* marks, std::size_t count) {
    const bool sums_integers = (root_.op == Op::sum || root_.op == Op::average) &&
                               values.lane == Lane::int64 && values.step == sizeof(std::int64_t) &&
                               values.magnitude <= most_batched_bits;
    if (!sums_integers && root_.op != Op::count) {
        return false;
    }
    totals_[1].count += count_marks(marks, count);
    add_to(totals_[1].bits, sums_integers ? sum_marked(values.data, marks, count) : 0);
    return true;
}

void Totals::add_integers(const Values& values, const std::uint32_t* groups, std::size_t count) {
    Total* const totals = totals_.data();
    if (values.lane == Lane::int64) {
        const std::byte* next = values.data;
        for (std::size_t i = 0, step = values.step; i < count; ++i, next += step) {
            Total& total = totals[groups[i]];
            add_to(total.bits, load<std::int64_t>(next));
            ++total.count;
        }
        return;
    }
    for (std::size_t i = 0; i < count; ++i) {
        const auto number = values.at<Int128>(i);
        const bool is_safe = number > -summand_bound && number < summand_bound;
        has_overflowed_ |= !is_safe && groups[i] != 0;
        add_to(totals[groups[i]].bits, is_safe ? number : 0);
        ++totals[groups[i]].count;
    }
}

void Totals::add_floats(const Values& values, const std::uint32_t* groups, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        Total& total = totals_[groups[i]];
        auto sum = load<FloatSum>(total.bits.data());
        sum.add(values.at<double>(i));
        store(total.bits.data(), sum);
        ++total.count;
    }
}

void Totals::add_extremes(Values values, const std::uint32_t* groups, std::size_t count,
                          world::Budget& work) {
    const KeyOrder order{root_.type == Type::text,
                         root_.op == Op::least ? Direction::ascending : Direction::descending};
    const Values keys = as_keys(std::move(values), order.direction, count);
    for (std::size_t i = 0; i < count; ++i) {
        Total& total = totals_[groups[i]];
        const Key key = Key::at(keys, i);
        if (groups[i] != 0 && std::is_lt(order(key, {total.bits, total.count > 0}, work))) {
            total = {key.bits, 1};
        }
    }
}

Key Totals::result(std::uint32_t group) const {
    const auto& [bits, count] = totals_[group];
    if (root_.op == Op::count) {
        return {{count, 0}, true};
    }
    if (root_.op == Op::least || root_.op == Op::greatest) {
        return {bits, count > 0};
    }
    const bool has_integers = argument_.back().type == Type::integer;
    if (root_.op == Op::sum && has_integers) {
        return {bits, true};
    }
    const double sum = has_integers ? static_cast<double>(load<Int128>(bits.data()))
                                    : load<FloatSum>(bits.data()).value();
    if (root_.op == Op::sum) {
        return key_of(sum);
    }
    return count > 0 ? key_of(sum / static_cast<double>(count)) : Key{};
}

}  // namespace ecsd::query
