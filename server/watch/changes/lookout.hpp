#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include <ecsd/entity.hpp>
#include <ecsd/small_list.hpp>

#include "watch/changes/gate.hpp"

namespace ecsd::watch {

/// What a watch has learnt from its last search for all of its matches, and so which changes can
/// alter them.
struct Lookout {
    /// Where one of the view's anchors led.
    struct Anchor {
        Entity entity;
        bool was_alive;

        friend bool operator==(const Anchor&, const Anchor&) = default;
    };

    SmallList<Anchor, 1> anchors{};
    std::optional<Gate> gate{};
    /// Testing this many entities that have changed costs as much as that search did.
    std::size_t search_cost = 0;

    /// Whether both are about the same entities.
    bool has_company_of(const Lookout& other) const noexcept {
        return std::ranges::equal(anchors, other.anchors) &&
               (gate && other.gate ? gate->family == other.gate->family : !gate && !other.gate);
    }
};

}  // namespace ecsd::watch
