#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/report/report.hpp"

namespace bench {
namespace {

using Cells = std::array<std::string, 8>;

std::string figure(const Series& series) {
    if (series.samples.empty()) {
        return "absent";
    }
    auto text = rounded(series.median());
    if (series.samples.size() == 1) {
        return text;
    }
    return series.is_of_runs ? fmt::format("{} ({})", text, range_of(series.samples))
                             : fmt::format("{} +-{:.0f}%", text, 100 * series.spread());
}

Cells cells_of(const Row& row) {
    Cells cells{row.work, row.unit, figure(row.ours)};
    if (row.theirs) {
        cells[3] = row.theirs->peer;
        cells[4] = figure(*row.theirs);
    }
    if (const auto ratio = row.ratio()) {
        cells[5] = rounded(*ratio) + "x";
        if (const auto ratios = row.ratios(); ratios.size() > 1) {
            cells[5] += fmt::format(" ({})", range_of(ratios));
        }
    }
    if (row.target) {
        cells[6] =
            fmt::format("{} {:g}{}", row.target->is_ceiling() ? "<=" : ">=", row.target->value,
                        row.target->is_ratio() ? "x" : "");
        cells[7] = row.verdict() == Verdict::met      ? "met"
                   : row.verdict() == Verdict::missed ? "MISSED"
                                                      : "not measured";
    }
    return cells;
}

Cells cells_of(const KindRow& row) {
    return {row.kind, figure(row.push), figure(row.read), fmt::format("{:.1f}", row.full_bytes),
            fmt::format("{:.1f}", row.empty_bytes)};
}

Cells cells_of(const Failure& failure) {
    return {failure.scenario, failure.cause};
}

template <class Line>
std::string table_of(const Cells& headings, const std::vector<Line>& rows) {
    if (rows.empty()) {
        return "";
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
    std::string text;
    for (const auto& cells : table) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            text += fmt::format("{:<{}}  ", cells[i], widths[i]);
        }
        text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
    }
    return text + '\n';
}

std::string paragraph_of(const std::vector<std::string>& lines) {
    std::string text;
    for (const auto& line : lines) {
        text.append(line).push_back('\n');
    }
    return text;
}

std::string list_left_out(const std::vector<Row>& rows) {
    std::vector<std::string> titles;
    for (const Row& row : rows) {
        if (row.verdict() == Verdict::not_measured) {
            titles.push_back(row.title());
        }
    }
    return titles.empty() ? ""
                          : fmt::format("\nNot measured, because the reference is absent: {}.\n",
                                        fmt::join(titles, "; "));
}

}  // namespace

std::string as_tables(const Report& report) {
    return paragraph_of(report.setting) + '\n' +
           table_of({"Work", "Unit", "ecsd", "Peer", "Peer's", "Ratio", "Target", ""},
                    report.rows) +
           table_of({"Collection", "Push and trim, M entities/s", "Read whole, M entities/s",
                     "Full, B/entity", "Empty, B/entity"},
                    report.kinds) +
           table_of({"FAILED", "Cause"}, report.failures) + paragraph_of(report.notes) +
           list_left_out(report.rows);
}

}  // namespace bench
