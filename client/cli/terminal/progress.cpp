#include "cli/terminal/progress.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.hpp"
#include "cli/terminal/output.hpp"
#include "cli/terminal/wording.hpp"

namespace ecsd::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds quiet_start{300};
constexpr std::chrono::milliseconds redraw_interval{100};

void draw(std::string_view text) {
    const auto fitting = text.substr(0, terminal_width(STDERR_FILENO) - 1);
    std::fputs(fmt::format("{}{}", Progress::erase_line, fitting).c_str(), stderr);
}

std::string share(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? "" : fmt::format(" ({}%)", std::min(part, whole) * 100 / whole);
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
    if (begin_drawing(phase)) {
        draw(fmt::format("{}: {}{}", phase, entity_count(entities), share(part, whole)));
    }
}

void Progress::show_bytes(std::string_view phase, std::uint64_t part, std::uint64_t whole) {
    if (begin_drawing(phase)) {
        draw(fmt::format("{}: {}{}", phase, byte_size(part), share(part, whole)));
    }
}

bool Progress::begin_drawing(std::string_view phase) {
    const bool new_phase = !phase_.empty() && phase != phase_;
    if (!enabled_ || (!new_phase && Clock::now() < next_)) {
        return false;
    }
    phase_ = phase;
    next_ = Clock::now() + redraw_interval;
    return true;
}

}  // namespace ecsd::cli
