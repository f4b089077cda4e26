#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include <ecsd/component.hpp>

#include "base/protocol_limits.hpp"

namespace ecsd::world {

/// A number for each axis, and 0 for those that are not in use.
using Coordinates = std::array<double, max_axes>;

/// It includes its sides. As it stands, it is all of space.
struct Box {
    static constexpr double infinity = std::numeric_limits<double>::infinity();

    Coordinates low{-infinity, -infinity, -infinity};
    Coordinates high{infinity, infinity, infinity};
};

/// A radius, plus far more than a `float` distance can lose to rounding, and to squares that
/// underflow.
constexpr double padded(double radius) noexcept {
    return radius * (1 + 1e-5) + 1e-18;
}

/// Structs that lie end to end, and the slots of their entities.
struct CellRun {
    std::span<const std::uint32_t> slots;
    const std::byte* first;
    std::size_t cell_bytes;
};

/// The best answer so far to a search for the nearest entity. Ties go by slot.
struct Nearest {
    static constexpr std::uint32_t nobody = UINT32_MAX;

    /// At first, the radius.
    double distance;
    std::uint32_t slot = nobody;
    /// It does not count.
    std::uint32_t seeker = nobody;

    bool is_beaten_by(double other_distance, std::uint32_t other_slot) const noexcept {
        return other_distance < distance || (other_distance == distance && other_slot < slot);
    }
};

/// Where some entities were when it was made, as a tree of boxes around ever fewer of them. It
/// adapts to the points that it is given, and grows its branches as searches reach them. A NaN
/// counts as infinity.
class PointTree {
public:
    /// Gives an entity's whole distance, or NaN if it does not count. It is also given the distance
    /// along the tree's axes, which is never more.
    using Measure = std::function<double(std::uint32_t slot, double along_axes)>;

    /// `axes` are number fields of the cells, in the order of their offsets.
    static std::unique_ptr<PointTree> of(std::span<const Field> axes, std::span<const CellRun> runs,
                                         std::pmr::memory_resource* memory);

    PointTree() = default;
    PointTree(const PointTree&) = delete;
    PointTree& operator=(const PointTree&) = delete;
    virtual ~PointTree() = default;

    virtual std::size_t size() const noexcept = 0;
    virtual std::size_t memory_bytes() const noexcept = 0;

    /// Appends the slots in a box. It stops, and returns false, once there are over `most`, or it
    /// would take as long as finding so many.
    virtual bool find(const Box& box, std::size_t most, std::vector<std::uint32_t>& slots) = 0;

    /// Appends at least `count` slots, or all that there are. They tend to be near the centre.
    virtual void find_around(const Coordinates& centre, std::size_t count,
                             std::vector<std::uint32_t>& slots) = 0;

    /// Improves `best`. Distances are rounded as `distance` in an expression rounds them: in
    /// `float` if the axes are. Returns how many points it looked at.
    virtual std::size_t find_nearest(const Coordinates& centre, const Measure& measure,
                                     Nearest& best) = 0;
};

/// A cell's place along some axes.
Coordinates coordinates_of(std::span<const Field> axes, const std::byte* cell) noexcept;

}  // namespace ecsd::world
