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

Cells cells_of(const Row& row) {
    Cells cells{row.work,        row.unit,           figure(row.ours),
                row.theirs.peer, figure(row.theirs), fmt::format("{:.2f}x", row.ratio())};
    if (row.target) {
        cells[6] = row.target->kind == Target::Kind::times_peer
                       ? fmt::format(">= {:g}x", row.target->value)
                       : fmt::format("<= {:g}", row.target->value);
        cells[7] = row.met() ? "met" : "MISSED";
    }
    return cells;
}

void print_table(const std::vector<Cells>& table) {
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
    return target->kind == Target::Kind::times_peer ? ratio() >= target->value
                                                    : ours.median() <= target->value;
}

void print(const Report& report) {
    std::vector<Cells> table{{"Work", "Unit", "ecsd", "Peer", "Peer's", "Ratio", "Target", ""}};
    for (const Row& row : report.rows) {
        table.push_back(cells_of(row));
    }
    print_paragraph(report.setting);
    fmt::print("\n");
    print_table(table);
    fmt::print("\n");
    print_paragraph(report.notes);
}

}  // namespace bench
