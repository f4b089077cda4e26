#include "base/duration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "base/decimal.hpp"
#include "base/failure.hpp"
#include "base/protocol_limits.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

struct TimeUnit {
    std::string_view name;
    std::int64_t us;
};

constexpr std::int64_t second_us = 1'000'000;
constexpr std::array<TimeUnit, 6> time_units{{{"d", 86'400 * second_us},
                                              {"h", 3600 * second_us},
                                              {"m", 60 * second_us},
                                              {"s", second_us},
                                              {"ms", 1000},
                                              {"us", 1}}};

void skip_spaces(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
}

/// A `double` would lose microseconds after 285 years.
std::optional<long double> sum_of_parts_us(std::string_view text) {
    long double total = 0;
    const auto* larger = time_units.begin();
    skip_spaces(text);
    do {
        const auto number = take_decimal<long double>(text);
        if (!number || std::signbit(*number)) {
            return std::nullopt;
        }
        skip_spaces(text);
        const auto name = text.substr(0, text.find_first_of(" .0123456789"));
        const bool alone = text.empty() && larger == time_units.begin();
        const auto* unit =
            std::ranges::find(larger, time_units.end(), alone ? "s" : name, &TimeUnit::name);
        if (unit == time_units.end()) {
            return std::nullopt;
        }
        total += *number * static_cast<long double>(unit->us);
        larger = unit + 1;
        text.remove_prefix(name.size());
        skip_spaces(text);
    } while (!text.empty());
    return total;
}

}  // namespace

std::string duration_text(std::chrono::microseconds duration) {
    const auto [seconds, fraction] = std::lldiv(duration.count(), second_us);
    auto text = fmt::format("{}{}.{:06}", duration.count() < 0 ? "-" : "", std::abs(seconds),
                            std::abs(fraction));
    text.erase(fraction == 0 ? text.find('.') : text.find_last_not_of('0') + 1);
    return text + 's';
}

std::string rough_duration(std::chrono::duration<double> duration) {
    using namespace std::chrono_literals;
    if (duration < 2min) {
        return fmt::format("{:.0f} s", duration.count());
    }
    if (duration < 2h) {
        return fmt::format("{:.0f} min", duration / 1min);
    }
    return duration < 48h ? fmt::format("{:g} h", std::round(duration / 6min) / 10)
                          : fmt::format("{:g} d", std::round(duration / 144min) / 10);
}

Result<std::chrono::microseconds> parse_duration(std::string_view text) {
    const auto us = sum_of_parts_us(lower_case(text));
    if (!us) {
        return failure(ErrorCode::invalid_argument,
                       "{} is not a duration such as 5s or 1h30m (units: us, ms, s, m, h, d)",
                       in_quotes(text));
    }
    if (*us > static_cast<long double>(max_ttl_us) || (*us > 0 && std::llround(*us) == 0)) {
        return failure(ErrorCode::invalid_argument,
                       "{} is out of range for a duration (1us to 1000 years)", in_quotes(text));
    }
    return std::chrono::microseconds(std::llround(*us));
}

bool has_time_unit(std::string_view duration) {
    return duration.find_first_of("smhdSMHD") != std::string_view::npos;
}

}  // namespace ecsd
