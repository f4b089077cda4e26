#include "bench/report/report.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bench {
namespace {

std::optional<double> median_if_any(const std::vector<double>& values) {
    return values.empty() ? std::nullopt : std::optional(quantile(values, 0.5));
}

}  // namespace

double quantile(std::vector<double> samples, double share) {
    std::ranges::sort(samples);
    const double place = share * static_cast<double>(samples.size() - 1);
    return std::lerp(samples[static_cast<std::size_t>(std::floor(place))],
                     samples[static_cast<std::size_t>(std::ceil(place))],
                     place - std::floor(place));
}

double Series::median() const {
    return quantile(samples, 0.5);
}

double Series::spread() const {
    return (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2 / median();
}

std::vector<double> Row::ratios() const {
    if (!theirs || theirs->samples.empty()) {
        return {};
    }
    if (!ours.is_of_runs) {
        return {ours.median() / theirs->median()};
    }
    // The machine's speed varies, so both sides of a ratio are from one run.
    std::vector<double> each;
    std::ranges::transform(ours.samples, theirs->samples, std::back_inserter(each), std::divides{});
    return each;
}

std::optional<double> Row::ratio() const {
    return median_if_any(ratios());
}

std::vector<double> Row::judged_runs() const {
    if (!target) {
        return {};
    }
    if (target->is_ratio()) {
        return ratios();
    }
    return ours.is_of_runs ? ours.samples : std::vector{ours.median()};
}

std::optional<double> Row::judged() const {
    return median_if_any(judged_runs());
}

Verdict Row::verdict() const {
    const auto value = judged();
    if (!value) {
        return target ? Verdict::not_measured : Verdict::no_target;
    }
    const bool met = target->is_ceiling() ? *value <= target->value : *value >= target->value;
    return met ? Verdict::met : Verdict::missed;
}

std::string Row::title() const {
    return target && target->is_ratio() ? fmt::format("{} ({})", work, theirs->peer) : work;
}

bool Report::has_miss() const {
    return std::ranges::count(rows, Verdict::missed, &Row::verdict) != 0;
}

std::string rounded(double value) {
    return fmt::format("{:.{}f}", value, value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0);
}

std::string range_of(const std::vector<double>& values) {
    const auto [least, greatest] = std::ranges::minmax(values);
    return rounded(least) + "-" + rounded(greatest);
}

std::string list_misses(const Report& report) {
    std::vector<std::string> missed;
    for (const Row& row : report.rows) {
        if (row.verdict() == Verdict::missed) {
            missed.push_back(fmt::format("{0} {1}{3} for {2:g}{3}", row.title(),
                                         rounded(*row.judged()), row.target->value,
                                         row.target->is_ratio() ? "x" : ""));
        }
    }
    for (const Failure& failure : report.failures) {
        missed.push_back(fmt::format("all of {}, which failed", failure.scenario));
    }
    return missed.empty() ? "Missed: none." : fmt::format("Missed: {}.", fmt::join(missed, "; "));
}

}  // namespace bench
