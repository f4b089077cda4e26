#include "spelling/wall_time.hpp"

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/failure.hpp"
#include "base/text.hpp"

namespace ecsd {
namespace {

namespace chrono = std::chrono;

constexpr WallTime earliest_spelled = chrono::sys_days{chrono::year{0} / 1 / 1};
constexpr WallTime latest_spelled =
    chrono::sys_days{chrono::year{10'000} / 1 / 1} - chrono::microseconds{1};

/// Once something is not where it should be, `ok` stays false.
class TimeScanner {
public:
    explicit TimeScanner(std::string_view text) : rest_(text) {}

    bool ok() const { return ok_; }
    bool at_end() const { return rest_.empty(); }

    bool take(std::string_view any_of) {
        const bool found = !at_end() && any_of.find(rest_.front()) != std::string_view::npos;
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    int digits(int count) {
        int value = 0;
        for (int i = 0; i < count; ++i) {
            const auto next = digit();
            ok_ = ok_ && next;
            value = value * 10 + next.value_or(0);
        }
        return value;
    }

    int two_digits_after(std::string_view separators) {
        ok_ = take(separators) && ok_;
        return digits(2);
    }

    chrono::microseconds fraction() {
        int scale = 100'000;
        int value = digits(1) * scale;
        while (const auto next = digit()) {
            scale /= 10;
            value += *next * scale;
        }
        return chrono::microseconds{value};
    }

private:
    std::optional<int> digit() {
        const int value = at_end() ? 0 : rest_.front() - '0';
        return take("0123456789") ? std::optional{value} : std::nullopt;
    }

    std::string_view rest_;
    bool ok_ = true;
};

}  // namespace

std::string to_rfc_3339(WallTime time) {
    time = std::clamp(time, earliest_spelled, latest_spelled);
    const auto day = chrono::floor<chrono::days>(time);
    const chrono::year_month_day date{day};
    const chrono::hh_mm_ss clock{time - day};
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", int{date.year()},
                       unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                       clock.minutes().count(), clock.seconds().count(),
                       clock.subseconds().count());
}

Result<WallTime> from_rfc_3339(std::string_view text) {
    TimeScanner in(text);
    const chrono::year year{in.digits(4)};
    const chrono::month month{static_cast<unsigned>(in.two_digits_after("-"))};
    const chrono::day day{static_cast<unsigned>(in.two_digits_after("-"))};
    const chrono::hours hours{in.two_digits_after("Tt ")};
    const chrono::minutes minutes{in.two_digits_after(":")};
    const chrono::seconds seconds{in.two_digits_after(":")};
    const auto fraction = in.take(".") ? in.fraction() : chrono::microseconds{};
    if (in.ok() && in.at_end()) {
        return failure(ErrorCode::invalid_argument,
                       "{} is ambiguous, since it has no time zone; add Z for UTC, or an offset "
                       "such as +01:00",
                       in_quotes(text));
    }

    const bool is_utc = in.take("Zz");
    const bool is_west = !is_utc && in.take("-");
    const bool has_offset = is_west || (!is_utc && in.take("+"));
    const chrono::hours offset_hours{has_offset ? in.digits(2) : 0};
    const chrono::minutes offset_minutes{has_offset ? in.two_digits_after(":") : 0};
    if (!in.ok() || !in.at_end()) {
        return failure(ErrorCode::invalid_argument,
                       "{} is not an RFC 3339 time, such as 2026-03-01T14:05:09Z or "
                       "2026-03-01T15:05:09.25+01:00",
                       in_quotes(text));
    }

    const auto date = year / month / day;
    // The 61st second is a leap second.
    if (!date.ok() || hours.count() > 23 || minutes.count() > 59 || seconds.count() > 60 ||
        offset_hours.count() > 23 || offset_minutes.count() > 59) {
        return failure(ErrorCode::invalid_argument, "there is no such time as {}", in_quotes(text));
    }
    const auto offset = (offset_hours + offset_minutes) * (is_west ? -1 : 1);
    return WallTime{chrono::sys_days{date} + hours + minutes + seconds + fraction - offset};
}

}  // namespace ecsd
