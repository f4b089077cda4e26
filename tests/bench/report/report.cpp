#include "bench/report/report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bench {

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

std::optional<double> Row::ratio() const {
    if (!theirs || theirs->samples.empty()) {
        return std::nullopt;
    }
    return ours.median() / theirs->median();
}

std::optional<double> Row::judged() const {
    if (!target) {
        return std::nullopt;
    }
    return target->is_ratio() ? ratio() : ours.median();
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
