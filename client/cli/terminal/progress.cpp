#include "progress.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include "output.hpp"

namespace ecsd::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds quiet_start{300};
constexpr std::chrono::milliseconds redraw_interval{100};

void draw(std::string_view text) {
    const auto fitting = text.substr(0, terminal_width(STDERR_FILENO) - 1);
    std::fputs(fmt::format("{}{}", Progress::erase_line, fitting).c_str(), stderr);
}

}  // namespace

Progress::Progress(bool wanted)
    : enabled_(wanted && ::isatty(STDERR_FILENO) != 0), next_(Clock::now() + quiet_start) {}

Progress::~Progress() {
    if (!phase_.empty()) {
        draw({});
    }
}

void Progress::show(std::string_view phase, std::uint64_t entities, std::uint64_t part,
                    std::uint64_t whole) {
    const bool new_phase = !phase_.empty() && phase != phase_;
    if (!enabled_ || (!new_phase && Clock::now() < next_)) {
        return;
    }
    phase_ = phase;
    next_ = Clock::now() + redraw_interval;
    const auto share = whole == 0 ? "" : fmt::format(" ({}%)", std::min(part, whole) * 100 / whole);
    draw(fmt::format("{}: {}{}", phase, entity_count(entities), share));
}

}  // namespace ecsd::cli
