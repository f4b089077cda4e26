#pragma once

#include <set>
#include <string_view>

namespace ecsd::detail {

/// What must be known of an update's text to cut its targets into pieces. It views the text.
struct AssignmentOutline {
    /// It has a `->`, a `nearest` or an `under`, so one target's result may depend on the others.
    bool reads_others = false;
    /// The names of the parameters that stand after an `in`, alone or in its brackets.
    std::set<std::string_view> searched;
    /// The names of those that stand anywhere else.
    std::set<std::string_view> values;
};

/// Takes any text. Finding its faults is left to the server.
AssignmentOutline outline_of(std::string_view assignments);

}  // namespace ecsd::detail
