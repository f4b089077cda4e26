#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

namespace ecsd::detail {

struct Access;

struct NumberList {
    std::vector<std::int64_t> values{};
    /// The one value is for every entity.
    bool uniform = false;
};

template <std::integral Number>
std::int64_t saturated(Number number) {
    return std::in_range<std::int64_t>(number) ? static_cast<std::int64_t>(number) : INT64_MAX;
}

inline constexpr std::int64_t no_ttl_us = -1;
/// Stands for any time that is negative, not a number or too long to count, and is refused.
inline constexpr std::int64_t bad_ttl_us = -2;

template <class Rep, class Period>
std::int64_t ttl_us(std::chrono::duration<Rep, Period> ttl) {
    constexpr double countable_us = 9e18;
    const double rough = std::chrono::duration<double, std::micro>(ttl).count();
    return rough >= 0 && rough < countable_us
               ? std::chrono::ceil<std::chrono::microseconds>(ttl).count()
               : bad_ttl_us;
}

inline std::int64_t ttl_us(std::nullopt_t /*none*/) {
    return no_ttl_us;
}

template <class Rep, class Period>
std::int64_t ttl_us(const std::optional<std::chrono::duration<Rep, Period>>& ttl) {
    return ttl ? ttl_us(*ttl) : no_ttl_us;
}

template <class T>
concept TimeToLive = requires(const T& ttl) { ttl_us(ttl); };

}  // namespace ecsd::detail

namespace ecsd {

/// Lengths or indexes: one integer for all of a command's entities, or a range with one for each.
class Numbers {
public:
    template <std::integral Number>
    Numbers(Number number) : list_{{detail::saturated(number)}, true} {}

    Numbers(std::initializer_list<std::int64_t> numbers) : list_{numbers} {}

    template <std::ranges::input_range Range>
        requires std::integral<std::ranges::range_value_t<Range>>
    Numbers(const Range& numbers) {
        for (const auto number : numbers) {
            list_.values.push_back(detail::saturated(number));
        }
    }

private:
    friend struct detail::Access;

    detail::NumberList list_;
};

/// Times to live: a `std::chrono::duration` for all of a command's entities, or a range with one
/// for each. `std::nullopt`, or an empty `std::optional` of a duration, is no time to live.
class Ttls {
public:
    Ttls() : Ttls(std::nullopt) {}

    template <detail::TimeToLive Time>
    Ttls(const Time& ttl) : list_{{detail::ttl_us(ttl)}, true} {}

    template <std::ranges::input_range Range>
        requires detail::TimeToLive<std::ranges::range_value_t<Range>>
    Ttls(const Range& ttls) {
        for (const auto& ttl : ttls) {
            list_.values.push_back(detail::ttl_us(ttl));
        }
    }

private:
    friend struct detail::Access;

    detail::NumberList list_;
};

}  // namespace ecsd
