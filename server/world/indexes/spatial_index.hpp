#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <ecsd/flat_hash_set.hpp>

#include "world/indexes/index.hpp"
#include "world/indexes/point_tree.hpp"

namespace ecsd::world {

class World;

/// Finds entities by where they are. It has a tree of all of them, and a small one of those that
/// have changed since that was built. Its searches are those of a `PointTree`.
class SpatialIndex final : public Index {
public:
    SpatialIndex(const World& world, ComponentId component, std::vector<Field> axes);

    std::span<const Field> axes() const noexcept { return axes_; }

    /// `slots` must be empty.
    bool find(const Box& box, std::size_t most, std::vector<std::uint32_t>& slots) const;
    std::vector<std::uint32_t> find_around(const Coordinates& centre, std::size_t count) const;
    std::size_t find_nearest(const Coordinates& centre, const PointTree::Measure& measure,
                             Nearest& best) const;

    bool depends_on(CellPart part) const noexcept override;
    void forget(std::uint32_t slot) override;
    void refresh() override;
    std::size_t forgotten() const noexcept override { return changed_.size(); }
    std::size_t size() const noexcept override;
    std::size_t memory_bytes() const noexcept override;
    void validate() const override;

private:
    void rebuild();
    void drop_changed(std::vector<std::uint32_t>& slots) const;

    const World& world_;
    ComponentId component_;
    std::vector<Field> axes_;
    std::unique_ptr<PointTree> all_;
    /// What `all_` says of these no longer counts.
    FlatHashSet<std::uint32_t> changed_;
    /// Null until the next `refresh`.
    std::unique_ptr<PointTree> of_changed_;
    /// The points of all the small trees since `all_` was built.
    std::size_t spent_on_changed_ = 0;
};

}  // namespace ecsd::world
