#include <algorithm>
#include <cmath>
#include <string_view>

#include <fmt/format.h>

#include "bench/report/report.hpp"

namespace bench {
namespace {

// In pixels.
constexpr int chart_width = 900;
constexpr int titles_end = 400;
constexpr int target_line = 555;
constexpr int figures_start = 705;
constexpr int pixels_per_doubling = 45;
constexpr int bars_top = 72;
constexpr int bar_pitch = 20;

/// Longer bars are cut.
constexpr int most_doublings = 3;

// It paints its own background, because a page's theme may differ from the system's.
constexpr std::string_view chart_style = R"(<style>
text { font: 12px system-ui, sans-serif; fill: #1f2328 }
.heading { font-size: 14px; font-weight: 600 }
.end { text-anchor: end } .middle { text-anchor: middle }
.page { fill: #ffffff } .grid { stroke: #d8dee4 } .target { stroke: #1f2328 }
.met { fill: #0969da } .missed { fill: #bc4c00 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .page { fill: #0d1117 } .grid { stroke: #30363d } .target { stroke: #e6edf3 }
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

std::string bar_of(const Row& row, int top) {
    const int baseline = top + 12;
    const auto title = text_at(titles_end, baseline, "end", row.title());
    const auto value = row.judged();
    if (!value) {
        return title + text_at(figures_start, baseline, "", "not measured");
    }
    const Target& target = *row.target;
    const double margin = target.is_ceiling() ? target.value / *value : *value / target.value;
    const double length = pixels_per_doubling *
                          std::clamp<double>(std::log2(margin), -most_doublings, most_doublings);
    const bool met = row.verdict() == Verdict::met;
    const auto figures =
        fmt::format("{0}{1} ({2} {3:g}{1}){4}", rounded(*value), target.is_ratio() ? "x" : "",
                    target.is_ceiling() ? "≤" : "≥", target.value, met ? "" : ", missed");
    return title +
           fmt::format("<path d=\"M{} {}h{:.1f}v12H{}z\" class=\"{}\"/>\n", target_line, top + 2,
                       length, target_line, met ? "met" : "missed") +
           text_at(figures_start, baseline, met ? "" : "missed", figures);
}

}  // namespace

std::string as_chart(const Report& report) {
    std::string bars;
    int bottom = bars_top;
    for (const Row& row : report.rows) {
        if (row.target) {
            bars += bar_of(row, bottom);
            bottom += bar_pitch;
        }
    }
    constexpr std::string_view heading = "ecsd against its targets";
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" "
        "viewBox=\"0 0 {0} {1}\" role=\"img\">\n<title>{2}</title>\n{3}"
        "<rect width=\"{0}\" height=\"{1}\" rx=\"6\" class=\"page\"/>\n{4}{5}{6}{7}</svg>\n",
        chart_width, bottom + 12, heading, chart_style, text_at(16, 24, "heading", heading),
        text_at(16, 42, "",
                "A bar is the factor by which a result beats its target (right) or misses it "
                "(left), cut at 8. The reference is in brackets."),
        grid_down_to(bottom), bars);
}

}  // namespace bench
