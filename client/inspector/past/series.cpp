#include "inspector/past/series.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/raw_bytes.hpp"
#include "types/field.hpp"

namespace ecsd::inspector {
namespace {

constexpr std::size_t max_series_points = 2'000;
/// About one for each pixel of the chart.
constexpr int stretches = 350;

std::optional<double> number_in(const std::vector<events::Value>& values) {
    if (values.empty()) {
        return std::nullopt;
    }
    // Before a migration, the field may have been something else.
    const auto& field = values.front().field;
    if (!field || field->length != 0 || field->type == FieldType::structure ||
        field->type == FieldType::handle) {
        return std::nullopt;
    }
    const double value = visit_number(field->type, [&]<class T>(T) {
        return static_cast<double>(load<T>(values.front().bytes.data()));
    });
    return std::isfinite(value) ? std::optional{value} : std::nullopt;
}

std::string number_or_null(std::optional<double> value) {
    return value ? fmt::format("{}", *value) : "null";
}

}  // namespace

void Series::add(const events::Event& event) {
    WallTime time = event.heading->time.value_or(WallTime{});
    if (points_.empty()) {
        before_ = number_in(event.change()->before);
    } else {
        // The clock may have been set back.
        time = std::max(time, points_.back().time);
    }
    points_.push_back({time, number_in(event.change()->after), event.heading->sequence});
    if (points_.size() > max_series_points) {
        thin_out();
    }
}

void Series::thin_out() {
    const auto width = (points_.back().time - points_.front().time) / stretches;
    const auto height = [](const Point& point) { return point.value.value_or(-HUGE_VAL); };
    const auto depth = [](const Point& point) { return point.value.value_or(HUGE_VAL); };
    std::vector<Point> kept;
    for (auto first = points_.begin(), end = first; first != points_.end(); first = end) {
        end = std::ranges::upper_bound(first, points_.end(), first->time + width, {}, &Point::time);
        const auto lowest = std::ranges::min_element(first, end, {}, depth);
        const auto highest = std::ranges::max_element(first, end, {}, height);
        for (auto point = first; point != end; ++point) {
            if (point == first || point == lowest || point == highest || point + 1 == end) {
                kept.push_back(*point);
            }
        }
    }
    points_ = std::move(kept);
}

JsonObject& Series::add_to(JsonObject& json) const {
    const auto point_json = [](const Point& point) {
        const auto time = std::chrono::floor<std::chrono::milliseconds>(point.time);
        return fmt::format("[{},{},{}]", time.time_since_epoch().count(),
                           number_or_null(point.value), number(point.sequence));
    };
    return json.json("before", number_or_null(before_)).array("points", points_, point_json);
}

}  // namespace ecsd::inspector
