#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "bench/report/report.hpp"

namespace bench {
namespace {

// In pixels.
constexpr int chart_width = 900;
constexpr int titles_end = 410;
constexpr int target_line = 525;
constexpr int figures_start = 640;
constexpr int pixels_per_doubling = 34;
constexpr int bars_top = 88;
constexpr int bar_pitch = 20;
constexpr int line_pitch = 14;

/// A longer title takes two lines.
constexpr std::size_t most_title_letters = 62;
/// Longer bars are cut.
constexpr int most_doublings = 3;

// It paints its own background, because a page's theme may differ from the system's.
constexpr std::string_view chart_style = R"(<style>
text { font: 12px system-ui, sans-serif; fill: #1f2328 }
.heading { font-size: 14px; font-weight: 600 }
.end { text-anchor: end } .middle { text-anchor: middle }
.page { fill: #ffffff } .band { fill: #f3f5f7 }
.range { stroke: #1f2328; fill: none } .grid { stroke: #d8dee4 } .target { stroke: #1f2328 }
.met { fill: #0969da } .missed { fill: #bc4c00 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .page { fill: #0d1117 } .band { fill: #161b22 } .range { stroke: #e6edf3 }
  .grid { stroke: #30363d } .target { stroke: #e6edf3 }
  .met { fill: #4493f8 } .missed { fill: #f0883e }
}
</style>
)";

std::string text_at(int x, int y, std::string_view style, std::string_view text) {
    auto element = fmt::format(R"(<text x="{}" y="{}" class="{}">)", x, y, style);
    for (const char letter : text) {
        element += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter);
    }
    return element + "</text>\n";
}

std::string grid_down_to(int bottom) {
    std::string grid;
    for (int doublings = -most_doublings; doublings <= most_doublings; ++doublings) {
        const int x = target_line + doublings * pixels_per_doubling;
        const int factor = 1 << std::abs(doublings);
        grid += fmt::format("<path d=\"M{} {}V{}\" class=\"{}\"/>\n", x, bars_top - 4, bottom,
                            doublings == 0 ? "target" : "grid");
        grid += text_at(x, bars_top - 10, "middle",
                        doublings == 0  ? "target"
                        : doublings < 0 ? fmt::format("1/{}", factor)
                                        : fmt::format("{}", factor));
    }
    return grid;
}

std::vector<std::string> lines_of(const std::string& title) {
    const auto space = title.rfind(' ', std::min(most_title_letters, title.size() * 2 / 3));
    if (title.size() <= most_title_letters || space == std::string::npos) {
        return {title};
    }
    return {title.substr(0, space), title.substr(space + 1)};
}

/// From the target's line.
double length_for(double value, const Target& target) {
    const double margin = target.is_ceiling() ? target.value / value : value / target.value;
    return pixels_per_doubling *
           std::clamp<double>(std::log2(margin), -most_doublings, most_doublings);
}

std::string bar_of(const Row& row, int middle) {
    const int baseline = middle + 4;
    const auto value = row.judged();
    if (!value) {
        return text_at(figures_start, baseline, "", "not measured");
    }
    const Target& target = *row.target;
    const bool met = row.verdict() == Verdict::met;
    auto bar = fmt::format("<path d=\"M{0} {1}h{2:.1f}v12H{0}z\" class=\"{3}\"/>\n", target_line,
                           middle - 6, length_for(*value, target), met ? "met" : "missed");
    const auto* const unit = target.is_ratio() ? "x" : "";
    auto figures = rounded(*value) + unit;
    if (const auto runs = row.judged_runs(); runs.size() > 1) {
        const auto [least, greatest] = std::ranges::minmax(runs);
        bar += fmt::format("<path d=\"M{0:.1f} {2}v6m0-3H{1:.1f}m0-3v6\" class=\"range\"/>\n",
                           target_line + length_for(least, target),
                           target_line + length_for(greatest, target), middle - 3);
        figures += fmt::format(" ({})", range_of(runs));
    }
    figures += fmt::format(", {} {} {:g}{}", met ? "meets" : "misses",
                           target.is_ceiling() ? "≤" : "≥", target.value, unit);
    return bar + text_at(figures_start, baseline, met ? "" : "missed", figures);
}

}  // namespace

std::string as_chart(const Report& report) {
    std::string bands;
    std::string bars;
    int bottom = bars_top;
    bool is_banded = false;
    bool has_ranges = false;
    for (const Row& row : report.rows) {
        if (!row.target) {
            continue;
        }
        const auto lines = lines_of(row.title());
        const int height = bar_pitch + static_cast<int>(lines.size() - 1) * line_pitch;
        for (int baseline = bottom + line_pitch; const auto& line : lines) {
            bars += text_at(titles_end, baseline, "end", line);
            baseline += line_pitch;
        }
        bars += bar_of(row, bottom + height / 2);
        if (std::exchange(is_banded, !is_banded)) {
            bands += fmt::format("<path d=\"M0 {}h{}v{}H0z\" class=\"band\"/>\n", bottom,
                                 chart_width, height);
        }
        has_ranges = has_ranges || row.judged_runs().size() > 1;
        bottom += height;
    }
    constexpr std::string_view heading = "ecsd against its targets";
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" "
        "viewBox=\"0 0 {0} {1}\" role=\"img\">\n<title>{2}</title>\n{3}"
        "<rect width=\"{0}\" height=\"{1}\" rx=\"6\" class=\"page\"/>\n{4}{5}{6}{7}</svg>\n",
        chart_width, bottom + 12, heading, chart_style, text_at(16, 24, "heading", heading),
        text_at(16, 42, "",
                "A bar is the factor by which a result beats its target (right) or misses it "
                "(left), cut at 8. The reference is in brackets.") +
            (has_ranges ? text_at(16, 58, "",
                                  "Each result is the median of several whole runs, and the thin "
                                  "line is their range.")
                        : ""),
        bands + grid_down_to(bottom), bars);
}

}  // namespace bench
