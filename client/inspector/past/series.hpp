#pragma once

#include <optional>
#include <vector>

#include <ecsd/event.hpp>

#include "json/json_object.hpp"
#include "spelling/wall_time.hpp"

namespace ecsd::inspector {

/// The values of one number field, few enough to draw. However many changes it is given, the
/// lowest and the highest of each stretch of time stay, so a short dip still shows.
class Series {
public:
    /// A change of the field, in the order of history.
    void add(const events::Event& event);

    /// Adds `points`, each `[milliseconds, value, sequence]`, and the value `before` the first. A
    /// value that is absent or not finite is null.
    JsonObject& add_to(JsonObject& json) const;

private:
    struct Point {
        WallTime time;
        std::optional<double> value;
        Sequence sequence;
    };

    void thin_out();

    std::optional<double> before_;
    std::vector<Point> points_;
};

}  // namespace ecsd::inspector
