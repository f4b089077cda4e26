#pragma once

#include <map>

#include "debugger/rights/past_sight.hpp"
#include "replay/player.hpp"

namespace ecsd::debugger {

/// Which component at one moment is which at another, though migrations between them have changed
/// ids and names. Where those requests cannot be read, it goes by names, and warns.
class Pairing {
public:
    /// Either may be the earlier. It points into their worlds. What is hidden has no partner.
    Pairing(const replay::Player& from, const replay::Player& to, const PastSight& sight);

    /// What a component of `to` is in `from`, or null.
    const Component* before(ComponentId id) const { return find(before_, id); }
    /// What a component of `from` is in `to`, or null.
    const Component* after(ComponentId id) const { return find(after_, id); }

    /// A component of `to` as the migration gave it, if just one led to it from `from`.
    Component with_hints(const Component& component) const;

private:
    using Partners = std::map<ComponentId, const Component*>;

    struct Step {
        ComponentId from;
        Component to;
    };

    static const Component* find(const Partners& partners, ComponentId id);
    /// False if some of the way is pruned or damaged.
    bool read_steps(const replay::Player& earlier, const replay::Player& later);

    Partners before_;
    Partners after_;
    /// The conversions between the moments, by the id that each gave.
    std::map<ComponentId, Step> steps_;
};

}  // namespace ecsd::debugger
