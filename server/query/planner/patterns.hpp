#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "query/execution/batch.hpp"
#include "query/execution/values.hpp"
#include "world/indexes/point_tree.hpp"

// The forms of a test or a key that an index can serve.

namespace ecsd::query {

/// Whether a tree reads nothing of the entity itself, as a constant or `$me->Score.xp` does.
bool is_same_for_all(Nodes tree);

/// Computes such a tree.
Values shared_value(const Setting& setting, Nodes tree);

/// Null unless a tree is just one of the entity's own fields, or its own text.
const Node* lone_field(Nodes tree);

/// A `compare` of something about the entity with what `is_same_for_all`, in that order.
struct Limit {
    Nodes subject;
    Comparison comparison;
    Nodes bound;

    static std::optional<Limit> of(Nodes test);
};

/// The places within a radius of a centre. An axis with no centre plays no part.
struct Ball {
    std::array<std::optional<double>, max_axes> centre{};
    double radius = world::Box::infinity;
};

/// The `distance` from a struct that has a spatial index to a place that is the same for all.
class Reach {
public:
    static std::optional<Reach> of(const Setting& setting, Nodes tree);

    ComponentId component() const noexcept { return component_; }
    /// With 0 for an axis that plays no part.
    world::Coordinates centre() const noexcept;

    /// Each holds every entity for which the distance comes to at most this, however it is rounded.
    Ball ball(double distance) const noexcept;
    world::Box box(double distance) const noexcept;

private:
    ComponentId component_{};
    std::array<std::optional<double>, max_axes> centre_{};
    /// So is every distance from it.
    bool is_absent_ = false;
};

}  // namespace ecsd::query
