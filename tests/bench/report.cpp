#include "report.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

namespace bench {
namespace {

using Cells = std::array<std::string, 8>;

double quantile(std::vector<double> samples, double share) {
    std::ranges::sort(samples);
    const double place = share * static_cast<double>(samples.size() - 1);
    return std::lerp(samples[static_cast<std::size_t>(std::floor(place))],
                     samples[static_cast<std::size_t>(std::ceil(place))],
                     place - std::floor(place));
}

std::string figure(const Series& series) {
    const double median = series.median();
    const auto text = fmt::format("{:.{}f}", median, median < 10 ? 2 : 1);
    return series.samples.size() == 1 ? text
                                      : fmt::format("{} +-{:.0f}%", text, 100 * series.spread());
}

bool is_ceiling(const Target& target) {
    return target.kind == Target::Kind::at_most || target.kind == Target::Kind::at_most_times_peer;
}

bool is_ratio(const Target& target) {
    return target.kind == Target::Kind::times_peer ||
           target.kind == Target::Kind::at_most_times_peer;
}

Cells cells_of(const Row& row) {
    Cells cells{row.work, row.unit, figure(row.ours)};
    if (row.theirs) {
        cells[3] = row.theirs->peer;
        cells[4] = figure(*row.theirs);
        cells[5] = fmt::format("{:.2f}x", row.ratio());
    }
    if (row.target) {
        cells[6] =
            fmt::format("{} {:g}{}", is_ceiling(*row.target) ? "<=" : ">=", row.target->value,
                        is_ratio(*row.target) ? "x" : "");
        cells[7] = row.met() ? "met" : "MISSED";
    }
    return cells;
}

Cells cells_of(const KindRow& row) {
    return {row.kind, figure(row.push), figure(row.read), fmt::format("{:.1f}", row.full_bytes),
            fmt::format("{:.1f}", row.empty_bytes)};
}

template <class Line>
void print_table(const Cells& headings, const std::vector<Line>& rows) {
    if (rows.empty()) {
        return;
    }
    std::vector<Cells> table{headings};
    for (const Line& row : rows) {
        table.push_back(cells_of(row));
    }
    std::array<std::size_t, std::tuple_size_v<Cells>> widths{};
    for (const auto& cells : table) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            widths[i] = std::max(widths[i], cells[i].size());
        }
    }
    for (const auto& cells : table) {
        std::string line;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            line += fmt::format("{:<{}}  ", cells[i], widths[i]);
        }
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
    fmt::print("\n");
}

void print_paragraph(const std::vector<std::string>& lines) {
    for (const auto& line : lines) {
        fmt::print("{}\n", line);
    }
}

}  // namespace

double Series::median() const {
    return quantile(samples, 0.5);
}

double Series::spread() const {
    return (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2 / median();
}

bool Row::met() const {
    if (!target) {
        return true;
    }
    const double measured = is_ratio(*target) ? ratio() : ours.median();
    return is_ceiling(*target) ? measured <= target->value : measured >= target->value;
}

void print(const Report& report) {
    print_paragraph(report.setting);
    fmt::print("\n");
    print_table({"Work", "Unit", "ecsd", "Peer", "Peer's", "Ratio", "Target", ""}, report.rows);
    print_table({"Collection", "Push and trim, M entities/s", "Read whole, M entities/s",
                 "Full, B/entity", "Empty, B/entity"},
                report.kinds);
    print_paragraph(report.notes);
}

}  // namespace bench
